#include "message.h"

#include <string.h>

#include "amtrain/base/threads.h"

amt_message *amt_message_new(amt_tag tag, const void *bytes, size_t size) {
    amt_message *message = amt_alloc(1, sizeof *message);
    atomic_init(&message->references, 1);
    message->tag = tag;
    amt_put(&message->body, bytes, size);
    return message;
}

amt_message *amt_message_text(amt_tag tag, const char *format, ...) {
    amt_error text;
    AMT_FORMAT_INTO(text.message, format);
    return amt_message_new(tag, text.message, strlen(text.message) + 1);
}

amt_message *amt_message_retain(amt_message *message) {
    atomic_fetch_add(&message->references, 1);
    return message;
}

void amt_message_release(amt_message *message) {
    if (message && atomic_fetch_sub(&message->references, 1) == 1) {
        amt_buffer_free(&message->body);
        free(message);
    }
}

amt_reader amt_message_reader(const amt_message *message) {
    return amt_reader_of(message->body.at, message->body.n);
}

void amt_queue_add(amt_queue *queue, amt_letter letter) {
    AMT_PUSH(queue->letters, letter);
}

size_t amt_queue_length(const amt_queue *queue) {
    return queue->letters.n - queue->n_taken;
}

bool amt_queue_take(amt_queue *queue, amt_letter *letter) {
    if (amt_queue_length(queue) == 0)
        return false;
    *letter = queue->letters.at[queue->n_taken++];
    if (queue->n_taken >= amt_queue_length(queue)) {
        queue->letters.n = amt_queue_length(queue);
        memmove(queue->letters.at, queue->letters.at + queue->n_taken,
                queue->letters.n * sizeof *letter);
        queue->n_taken = 0;
    }
    return true;
}

void amt_queue_free(amt_queue *queue) {
    for (amt_letter letter; amt_queue_take(queue, &letter);)
        amt_message_release(letter.message);
    free(queue->letters.at);
    *queue = (amt_queue){0};
}

void amt_mailbox_init(amt_mailbox *mailbox) {
    mailbox->queue = (amt_queue){0};
    pthread_mutex_init(&mailbox->lock, NULL);
    amt_condition_init(&mailbox->posted);
}

void amt_mailbox_free(amt_mailbox *mailbox) {
    amt_queue_free(&mailbox->queue);
    pthread_cond_destroy(&mailbox->posted);
    pthread_mutex_destroy(&mailbox->lock);
}

void amt_mailbox_post(amt_mailbox *mailbox, int peer, amt_message *message) {
    pthread_mutex_lock(&mailbox->lock);
    amt_queue_add(&mailbox->queue, (amt_letter){message, peer});
    pthread_mutex_unlock(&mailbox->lock);
    pthread_cond_signal(&mailbox->posted);
}

bool amt_mailbox_take(amt_mailbox *mailbox, double seconds, amt_letter *letter) {
    pthread_mutex_lock(&mailbox->lock);
    if (seconds > 0 && amt_queue_length(&mailbox->queue) == 0)
        amt_condition_wait(&mailbox->posted, &mailbox->lock, seconds);
    const bool taken = amt_queue_take(&mailbox->queue, letter);
    pthread_mutex_unlock(&mailbox->lock);
    return taken;
}
