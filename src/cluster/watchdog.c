#include "watchdog.h"

#include <unistd.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"

#define ROUND_SECONDS 0.25

static void *watch(void *argument) {
    amt_watchdog *dog = argument;
    for (amt_letter letter; !amt_mailbox_take(&dog->dismissal, ROUND_SECONDS, &letter);) {
        pthread_mutex_lock(&dog->lock);
        dog->deadline.seconds -= ROUND_SECONDS;
        if (dog->armed && dog->deadline.seconds < 0) {
            if (dog->deadline.complaint)
                amt_log("amtrain: %s", dog->deadline.complaint);
            _exit((int)dog->deadline.status);
        }
        pthread_mutex_unlock(&dog->lock);
    }
    return NULL;
}

void amt_watchdog_start(amt_watchdog *dog) {
    *dog = (amt_watchdog){0};
    amt_mailbox_init(&dog->dismissal);
    pthread_mutex_init(&dog->lock, NULL);
    dog->thread = amt_thread_start(watch, dog);
}

void amt_watchdog_stop(amt_watchdog *dog) {
    amt_mailbox_post(&dog->dismissal, 0, NULL);
    pthread_join(dog->thread, NULL);
    amt_mailbox_free(&dog->dismissal);
}

void amt_watchdog_arm(amt_watchdog *dog, const amt_deadline *deadline) {
    pthread_mutex_lock(&dog->lock);
    dog->armed = deadline;
    if (deadline)
        dog->deadline = *deadline;
    pthread_mutex_unlock(&dog->lock);
}
