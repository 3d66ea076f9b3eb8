/* Messages between ranks and between one rank's threads. Only whole messages are ever seen, and
 * nothing depends on the order in which two of them arrive. */
#ifndef AMTRAIN_CLUSTER_MESSAGE_H
#define AMTRAIN_CLUSTER_MESSAGE_H

#include <pthread.h>
#include <stdatomic.h>

#include "amtrain/base/buffer.h"

/* The bodies' structs are in protocol.h. */
typedef enum {
    /* To the master. HELLO must stay first: every build has to understand it. */
    TAG_HELLO,    /* build and problem (strings), hello */
    TAG_ENLISTED, /* enlisted, problem (string) */
    TAG_ALIVE,    /* u64: chunks of shared bytes received so far */
    TAG_READY,    /* u32: job */
    TAG_STARTED,  /* u32: partition */
    TAG_DONE,     /* done_header, then entries */
    TAG_CRASHED,  /* u32: item */
    TAG_BYE,
    /* To a worker. */
    TAG_WELCOME, /* welcome */
    TAG_PULSE,
    TAG_SHARE,  /* share_header, the plan's ranks, a chunk */
    TAG_DEAL,   /* deal_header, then entries */
    TAG_REDUCE, /* reduce_order */
    TAG_SUMS,   /* sums_header, a chunk */
    TAG_QUIT,
    TAG_ECHO,  /* u32: bounces left; padding */
    TAG_PIECE, /* piece_header, part of a large message; to either */
    /* Within a rank. */
    TAG_BROKEN,  /* MPI reports that the peer is gone */
    TAG_LOAD,    /* deal_header, u32 items: for the control thread to fill */
    TAG_NOTE,    /* string */
    TAG_FAILURE, /* string */
    TAG_OVER,    /* what the control thread waits for has happened */
} amt_tag;

typedef struct {
    atomic_int references;
    amt_tag tag;
    amt_buffer body;
} amt_message;

/* With one reference, and a body that starts with these bytes. */
amt_message *amt_message_new(amt_tag tag, const void *bytes, size_t size);
amt_message *amt_message_text(amt_tag tag, const char *format, ...) AMT_PRINTF(2);
amt_message *amt_message_retain(amt_message *message);

/* Accepts NULL. */
void amt_message_release(amt_message *message);
amt_reader amt_message_reader(const amt_message *message);

/* Owns one reference. The peer is the addressee on the way out and the sender on the way in. */
typedef struct {
    amt_message *message;
    int peer;
} amt_letter;

/* First in, first out. Zeroed is empty. */
typedef struct {
    AMT_ARRAY(amt_letter) letters;
    size_t n_taken;
} amt_queue;

void amt_queue_add(amt_queue *queue, amt_letter letter);
bool amt_queue_take(amt_queue *queue, amt_letter *letter);
size_t amt_queue_length(const amt_queue *queue);

/* Releases what is left in it. */
void amt_queue_free(amt_queue *queue);

/* A queue for any number of threads to post to and one to read. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    amt_queue queue;
} amt_mailbox;

void amt_mailbox_init(amt_mailbox *mailbox);
void amt_mailbox_free(amt_mailbox *mailbox);
void amt_mailbox_post(amt_mailbox *mailbox, int peer, amt_message *message);

/* Waits up to `seconds` if it is empty. */
bool amt_mailbox_take(amt_mailbox *mailbox, double seconds, amt_letter *letter);

#endif
