/* A rank's main thread: it moves messages, keeps the heartbeats and sleeps when there is nothing.
 */
#include <math.h>
#include <string.h>

#include "amtrain/base/log.h"
#include "amtrain/base/threads.h"
#include "crash.h"
#include "link.h"
#include "master.h"

/* MPI cannot wake a sleeping thread, so it is polled: often just after traffic, then less so. */
#define SHORTEST_NAP 2e-5
#define LONGEST_NAP 1e-3
#define NAP_PER_QUIET_SECOND 0.125
#define ALONE_NAP 0.1
#define TICK_SECONDS 0.02
#define ECHO_SPIN_SECONDS 0.05
#define FLUSH_SECONDS 1.0

enum { MAX_SUMS_BACKLOG = 4 };

typedef struct {
    int rank, n_ranks;
    amt_link *link;
    amt_mailbox outbox;
    amt_queue arrived;
    amt_worker worker;
    amt_cluster *master; /* on rank 0 */
    amt_status status;

    /* `now` leaves out long gaps, so that a job that was suspended as a whole blames no rank. */
    double now, clock;
    double ticked_at, pulsed_at, traffic_at, master_heard_at, spin_until, dismissed_at;
} rank_state;

static double timeout_of(const rank_state *self) {
    return self->master ? self->master->timeout : self->worker.timeout;
}

static void bounce(rank_state *self, amt_letter ball) {
    amt_reader body = amt_message_reader(ball.message);
    const uint32_t bounces = amt_get_u32(&body), fewer = bounces - 1;
    self->spin_until = self->now + ECHO_SPIN_SECONDS;
    if (bounces) {
        memcpy(ball.message->body.at, &fewer, sizeof fewer);
        amt_link_send(self->link, (amt_letter){amt_message_retain(ball.message), ball.peer});
    } else if (self->master) {
        amt_mailbox_post(&self->master->control, ball.peer, amt_message_retain(ball.message));
    }
}

static void deliver(rank_state *self, amt_letter letter) {
    const amt_tag tag = letter.message->tag;
    if (letter.peer == 0)
        self->master_heard_at = tag == TAG_BROKEN ? -INFINITY : self->now;
    if (tag == TAG_ECHO)
        bounce(self, letter);
    if (self->master)
        amt_master_handle(self->master, letter);
    amt_worker_handle(&self->worker, letter);
    amt_message_release(letter.message);
}

static void route(rank_state *self, amt_letter letter) {
    if (letter.peer == self->rank) {
        amt_queue_add(&self->arrived, letter);
    } else if (letter.peer < 0 || letter.peer >= self->n_ranks) {
        amt_message_release(letter.message);
    } else {
        self->traffic_at = self->now;
        amt_link_send(self->link, letter);
    }
}

static void pulse(rank_state *self) {
    self->pulsed_at = self->now;
    const uint64_t n_chunks = self->worker.broadcast.n_received;
    if (!self->master && !self->worker.dismissed)
        amt_link_send(self->link,
                      (amt_letter){amt_message_new(TAG_ALIVE, &n_chunks, sizeof n_chunks), 0});
    for (int rank = 1; self->master && rank < self->n_ranks; rank++) {
        const amt_recruit *recruit = &self->master->roster.ranks[rank];
        if (recruit->report.alive && recruit->step != STEP_BYE)
            amt_link_send(self->link, (amt_letter){amt_message_new(TAG_PULSE, NULL, 0), rank});
    }
}

static void send_sums(rank_state *self) {
    const int parent = (int)self->worker.reduction.order.parent;
    for (amt_message *chunk; parent < self->n_ranks &&
                             amt_link_backlog(self->link, parent) < MAX_SUMS_BACKLOG &&
                             (chunk = amt_worker_next_sums(&self->worker));)
        route(self, (amt_letter){chunk, parent});
}

static void advance_clock(rank_state *self) {
    const double clock = amt_now();
    self->now += fmin(clock - self->clock, fmin(timeout_of(self) / 4, 1));
    self->clock = clock;
}

static void step(rank_state *self) {
    const uint32_t culprit = amt_crash_take_culprit();
    for (amt_letter letter; amt_mailbox_take(&self->outbox, 0, &letter);)
        route(self, letter);
    if (culprit != AMT_NO_ITEM)
        route(self, (amt_letter){amt_message_new(TAG_CRASHED, &culprit, sizeof culprit), 0});
    if (amt_link_poll(self->link, timeout_of(self), &self->arrived))
        self->traffic_at = self->now;
    for (amt_letter letter; amt_queue_take(&self->arrived, &letter);)
        deliver(self, letter);
    send_sums(self);
    if (self->now - self->pulsed_at > fmin(timeout_of(self) / 8, 1))
        pulse(self);
    if (self->master && self->now - self->ticked_at > TICK_SECONDS) {
        self->ticked_at = self->now;
        amt_master_tick(self->master, self->now);
    }
    if (self->master)
        amt_master_act(self->master);
}

static void nap(rank_state *self) {
    const double quiet = self->now - self->traffic_at;
    const double seconds =
        self->n_ranks == 1 ? ALONE_NAP
                           : fmin(fmax(quiet * NAP_PER_QUIET_SECOND, SHORTEST_NAP), LONGEST_NAP);
    amt_letter letter;
    if (amt_mailbox_take(&self->outbox, self->now < self->spin_until ? 0 : seconds, &letter))
        route(self, letter);
}

static void *run_control(void *argument) {
    rank_state *self = argument;
    self->status = amt_control_lead(self->master);
    return NULL;
}

/* Returns whether ranks were lost that may still be running. */
static bool serve_as_master(rank_state *self) {
    amt_cluster master;
    amt_master_init(&master, &self->worker, self->n_ranks);
    self->master = &master;
    const pthread_t control = amt_thread_start(run_control, self);
    for (;; nap(self)) {
        pthread_mutex_lock(&master.lock);
        const bool finished = master.finished;
        advance_clock(self);
        if (!finished)
            step(self);
        pthread_mutex_unlock(&master.lock);
        if (finished)
            break;
    }
    pthread_join(control, NULL);
    self->master = NULL;
    amt_master_free(&master);
    return master.peers_lost;
}

static bool serve_as_worker(rank_state *self, const char *host) {
    for (;; nap(self)) {
        advance_clock(self);
        const bool dismissed = self->worker.dismissed;
        step(self);
        self->dismissed_at = dismissed ? self->dismissed_at : self->now;
        if (dismissed && (amt_link_backlog(self->link, 0) == 0 ||
                          self->now - self->dismissed_at > FLUSH_SECONDS))
            return false;
        if (!self->worker.dismissed && self->now - self->master_heard_at > self->worker.timeout) {
            amt_log("amtrain: rank %d on %s exits, as rank 0 is gone or has been silent for %g s",
                    self->rank, host, self->worker.timeout);
            self->status = AMT_FAILED;
            return false;
        }
    }
}

amt_status amt_cluster_main(const amt_program *program) {
    rank_state self = {0};
    self.link = amt_link_open(&self.rank, &self.n_ranks);
    self.clock = amt_now();
    const amt_machine machine = amt_machine_inspect();
    amt_crash_install(self.rank, machine.host);
    amt_mailbox_init(&self.outbox);
    amt_worker_init(&self.worker, program, self.rank, &machine, &self.outbox);

    const bool peers_lost =
        self.rank == 0 ? serve_as_master(&self) : serve_as_worker(&self, machine.host);

    amt_worker_free(&self.worker);
    amt_queue_free(&self.arrived);
    amt_mailbox_free(&self.outbox);
    amt_link_close(self.link, self.status, peers_lost);
    return self.status;
}
