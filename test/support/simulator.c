#include "simulator.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "amtrain/base/numeric.h"
#include "cluster/protocol.h"

enum { TICKS_PER_TIMEOUT = 8, MAX_IDLE_TICKS = 100000 };

typedef enum { TICK, READY, STARTED, DONE, REDUCED, BROKEN, POISONED } event_kind;

typedef struct {
    double at, busy;
    event_kind kind;
    int rank;
    uint32_t job, number; /* of the partition or epoch */
    amt_indexes items;
} event;

typedef struct {
    double speed, free_at;
    bool down, dropped, ready;
    bool cut; /* it reaches rank 0, but no other worker */
    bool wedged;
    amt_indexes summed, held;
    double path_seconds; /* to or from rank 0 in the current transfer */
} node;

struct simulator {
    sim_cluster cluster;
    amt_scheduler *scheduler;
    node *nodes;
    AMT_ARRAY(event) events; /* a heap */
    double now, uplink_free_at, master_free_at;

    sim_job job;
    sim_outcome outcome;
    uint32_t job_number;
    bool over;
    int n_idle_ticks;
    amt_indexes reduced_ranks;
    amt_buffer collected;
};

static double draw(simulator *sim) {
    return (double)(amt_random(&sim->cluster.seed) >> 11) * 0x1p-53;
}

static void post(simulator *sim, event fresh) {
    fresh.job = sim->job_number;
    AMT_PUSH(sim->events, fresh);
    size_t i = sim->events.n - 1;
    for (; i && sim->events.at[(i - 1) / 2].at > fresh.at; i = (i - 1) / 2)
        sim->events.at[i] = sim->events.at[(i - 1) / 2];
    sim->events.at[i] = fresh;
}

static event take(simulator *sim) {
    event *heap = sim->events.at;
    const event first = heap[0], last = heap[--sim->events.n];
    size_t i = 0;
    for (size_t child; (child = 2 * i + 1) < sim->events.n; i = child) {
        child += child + 1 < sim->events.n && heap[child + 1].at < heap[child].at;
        if (heap[child].at >= last.at)
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return first;
}

static void require(simulator *sim, bool holds, const char *violation) {
    if (!holds && !sim->outcome.violation)
        sim->outcome.violation = violation;
    sim->over |= !holds;
}

simulator *sim_new(const sim_cluster *cluster) {
    simulator *sim = amt_alloc(1, sizeof *sim);
    sim->cluster = *cluster;
    sim->nodes = amt_alloc((size_t)cluster->n_ranks, sizeof *sim->nodes);
    int *threads = amt_alloc((size_t)cluster->n_ranks, sizeof *threads);
    for (int rank = 0; rank < cluster->n_ranks; rank++) {
        threads[rank] = cluster->threads;
        sim->nodes[rank].speed =
            cluster->speed * cluster->threads / pow(cluster->spread, draw(sim));
    }
    sim->scheduler = amt_scheduler_new(cluster->n_ranks, threads, cluster->timeout);
    free(threads);
    post(sim, (event){.kind = TICK});
    return sim;
}

void sim_free(simulator *sim) {
    for (int rank = 0; rank < sim->cluster.n_ranks; rank++) {
        free(sim->nodes[rank].summed.at);
        free(sim->nodes[rank].held.at);
    }
    for (size_t i = 0; i < sim->events.n; i++)
        free(sim->events.at[i].items.at);
    amt_scheduler_free(sim->scheduler);
    amt_buffer_free(&sim->collected);
    free(sim->reduced_ranks.at);
    free(sim->events.at);
    free(sim->nodes);
    free(sim);
}

double sim_total_speed(const simulator *sim) {
    double total = 0;
    for (int rank = 0; rank < sim->cluster.n_ranks; rank++)
        total += sim->nodes[rank].speed;
    return total;
}

static void maybe_strike(simulator *sim, double chance) {
    if (sim->job.n_faults == 0 || sim->cluster.n_ranks == 1 || draw(sim) >= chance)
        return;
    sim->job.n_faults--;
    const int rank = 1 + (int)(draw(sim) * (sim->cluster.n_ranks - 1));
    const double kind = draw(sim);
    *(kind < 0.2 ? &sim->nodes[rank].cut : &sim->nodes[rank].down) = true;
    if (kind > 0.6)
        post(sim, (event){.at = sim->now + draw(sim), .kind = BROKEN, .rank = rank});
}

/* Sets each planned rank's `path_seconds`, and returns the longest; infinite if a link is out. A
 * parent's link carries every child's copy, and each further level delays the stream by a chunk. */
static double time_transfer(simulator *sim, amt_plan plan, double bytes) {
    assert(plan.arity > 0);
    const double rate = sim->cluster.bytes_per_second, chunk = fmin(bytes, CHUNK_BYTES);
    require(sim, plan.ranks[0] == 0, "a plan does not start from rank 0");
    sim->nodes[0].path_seconds =
        (bytes - chunk) * (double)(amt_plan_first_child(plan, 1) - 1) / rate;
    double longest = 0;
    size_t n_reached = 1;
    for (size_t place = 0; place < plan.n; place++) {
        const node *parent = &sim->nodes[plan.ranks[place]];
        const size_t first = amt_plan_first_child(plan, place),
                     end = amt_plan_first_child(plan, place + 1);
        for (size_t i = first; i < end; i++, n_reached++) {
            node *child = &sim->nodes[plan.ranks[i]];
            require(sim, amt_plan_parent(plan, i) == place, "a child disowns its parent");
            require(sim, !child->dropped, "a dropped rank is in a plan");
            child->path_seconds = child->down || (place && (parent->cut || child->cut))
                                      ? INFINITY
                                      : parent->path_seconds + sim->cluster.latency +
                                            chunk * (double)(end - first) / rate;
            longest = fmax(longest, child->path_seconds);
        }
    }
    require(sim, n_reached == plan.n, "a plan's tree does not reach each rank once");
    return longest;
}

static void share(simulator *sim, amt_plan plan) {
    time_transfer(sim, plan, sim->job.shared_bytes);
    sim->uplink_free_at = fmax(sim->uplink_free_at, sim->now) + sim->nodes[0].path_seconds;
    for (size_t place = 1; place < plan.n; place++) {
        const double seconds = sim->nodes[plan.ranks[place]].path_seconds;
        if (isfinite(seconds))
            post(sim, (event){.at = sim->now + seconds + sim->cluster.latency,
                              .kind = READY,
                              .rank = (int)plan.ranks[place]});
    }
}

static void reduce(simulator *sim, const amt_action *action) {
    maybe_strike(sim, 0.5);
    sim->outcome.n_reductions++;
    sim->reduced_ranks.n = 0;
    for (size_t place = 0; place < action->plan.n; place++)
        AMT_PUSH(sim->reduced_ranks, action->plan.ranks[place]);
    const double seconds = time_transfer(sim, action->plan, sim->job.sums_bytes);
    if (isfinite(seconds))
        post(sim, (event){.at = sim->now + sim->cluster.latency + seconds,
                          .kind = REDUCED,
                          .number = action->epoch});
}

/* Whether the rank has the item from an earlier deal; from now on it has. */
static bool holds(node *taker, uint32_t item) {
    while (taker->held.n <= item / 32)
        AMT_PUSH(taker->held, 0);
    const bool had = taker->held.at[item / 32] >> item % 32 & 1;
    taker->held.at[item / 32] |= UINT32_C(1) << item % 32;
    return had;
}

static void deal(simulator *sim, const amt_action *action) {
    node *taker = &sim->nodes[action->rank];
    require(sim, taker->ready && !taker->dropped, "a deal went to a rank that cannot take it");
    event done = {.kind = DONE, .rank = action->rank, .number = action->partition};
    double cost = 0, largest = 0, bytes = 0;
    for (size_t i = 0; i < action->items->n; i++) {
        const uint32_t item = action->items->at[i], size = sim->job.work.costs[item];
        const bool sent = action->rank && !(sim->job.work.keep && holds(taker, item));
        AMT_PUSH(done.items, item);
        cost += size;
        largest = fmax(largest, size);
        bytes += sent ? size * sim->job.bytes_per_cost : 0;
        sim->outcome.n_sent += sent;
        done.kind = sim->job.poison && item == *sim->job.poison ? POISONED : done.kind;
    }
    sim->master_free_at = fmax(sim->master_free_at, sim->now) + 2 * sim->cluster.service_seconds;
    double arrival = sim->master_free_at;
    if (bytes > 0)
        arrival = sim->uplink_free_at =
            fmax(sim->uplink_free_at, arrival) + bytes / sim->cluster.bytes_per_second;
    const double latency = action->rank ? sim->cluster.latency : 0,
                 start = fmax(taker->free_at, arrival + latency);
    if (action->trial)
        post(sim, (event){start + latency, 0, STARTED, action->rank, 0, action->partition, {0}});
    const double speed = taker->speed / (sim->job.effort > 0 ? sim->job.effort : 1);
    done.busy = cost * sim->cluster.threads / speed;
    taker->free_at = start + cost / speed;
    done.at = fmax(taker->free_at, start + largest * sim->cluster.threads / speed) + latency;
    post(sim, done);
    maybe_strike(sim, 0.5 / sim->cluster.n_ranks);
}

static void audit(simulator *sim) {
    const amt_workload *work = &sim->job.work;
    uint32_t *counts = amt_alloc(work->n_items, sizeof *counts);
    for (size_t i = 0; i < sim->reduced_ranks.n; i++) {
        const amt_indexes *summed = &sim->nodes[sim->reduced_ranks.at[i]].summed;
        for (size_t j = 0; j < summed->n; j++)
            counts[summed->at[j]]++;
    }
    for (size_t item = 0; item < work->n_items; item++) {
        const bool wanted = work->costs[item] > 0;
        require(sim, !work->has_sums || counts[item] == wanted, "an item is not summed once");
        require(sim, sim->collected.at[item] == wanted, "an item has no result");
    }
    free(counts);
}

static void carry_out(simulator *sim, const amt_action *action) {
    if (action->kind == AMT_ACTION_SHARE) {
        share(sim, action->plan);
    } else if (action->kind == AMT_ACTION_DEAL) {
        deal(sim, action);
    } else if (action->kind == AMT_ACTION_REDUCE) {
        reduce(sim, action);
    } else if (action->kind == AMT_ACTION_DROP) {
        require(sim, sim->nodes[action->rank].down || sim->nodes[action->rank].wedged,
                "a live rank was dropped");
        sim->nodes[action->rank].dropped = true;
        sim->outcome.n_dropped++;
    } else if (action->kind == AMT_ACTION_FLATTEN) {
        sim->outcome.flattened = true;
    } else {
        sim->outcome.end = action->kind;
        sim->outcome.blamed = action->item;
        sim->over = true;
    }
}

static void tick(simulator *sim) {
    amt_scheduler_tick(sim->scheduler, sim->now);
    for (int rank = 0; rank < sim->cluster.n_ranks; rank++)
        if (!sim->nodes[rank].down)
            amt_scheduler_heard(sim->scheduler, rank);
    /* A transfer that will end is one that makes progress. */
    for (const event *due = sim->events.at; due < sim->events.at + sim->events.n; due++) {
        if (due->kind == READY)
            amt_scheduler_receiving(sim->scheduler, due->rank);
        if (due->kind == REDUCED)
            amt_scheduler_reducing(sim->scheduler, due->number);
    }
    post(sim, (event){.at = sim->now + sim->cluster.timeout / TICKS_PER_TIMEOUT, .kind = TICK});
    require(sim, ++sim->n_idle_ticks < MAX_IDLE_TICKS, "the job hangs");
}

/* Even a rank that is down may have had a message on its way. */
static void finish_partition(simulator *sim, const event *done) {
    node *doer = &sim->nodes[done->rank];
    if (doer->wedged || (doer->down && draw(sim) < 0.7))
        return;
    const bool counted = amt_scheduler_done(sim->scheduler, done->rank, done->number, done->busy);
    for (size_t i = 0; i < done->items.n; i++) {
        AMT_PUSH(doer->summed, done->items.at[i]);
        sim->collected.at[done->items.at[i]] |= counted;
    }
}

static void poison(simulator *sim, int rank) {
    require(sim, rank != 0 || sim->outcome.n_poisoned == 0, "poison was retried on rank 0");
    node *victim = &sim->nodes[rank];
    sim->outcome.n_poisoned++;
    *(sim->job.poison_hangs ? &victim->wedged : &victim->down) = true;
    sim->over |= rank == 0;
}

static void happen(simulator *sim, const event *next) {
    node *subject = &sim->nodes[next->rank];
    sim->now = next->at;
    sim->n_idle_ticks *= next->kind == TICK;
    if (next->kind == TICK)
        tick(sim);
    else if (next->kind == BROKEN)
        amt_scheduler_lose(sim->scheduler, next->rank, AMT_LOSS_BROKEN, AMT_NO_ITEM);
    else if (next->job != sim->job_number)
        return;
    else if (next->kind == DONE)
        finish_partition(sim, next);
    else if (next->kind == POISONED)
        poison(sim, next->rank);
    else if (next->kind == REDUCED)
        amt_scheduler_reduced(sim->scheduler, next->number);
    else if (next->kind == STARTED && !subject->down)
        amt_scheduler_started(sim->scheduler, next->rank, next->number);
    else if (next->kind == READY && !subject->down && (subject->ready = true))
        amt_scheduler_ready(sim->scheduler, next->rank);
}

sim_outcome sim_run(simulator *sim, const sim_job *job) {
    const double began = sim->now;
    sim->job = *job;
    sim->job_number++;
    sim->outcome = (sim_outcome){.end = AMT_ACTION_STUCK};
    sim->over = false;
    sim->reduced_ranks.n = 0;
    memset(AMT_RESIZE(sim->collected, job->work.n_items), 0, job->work.n_items);
    for (node *each = sim->nodes; each < sim->nodes + sim->cluster.n_ranks; each++) {
        each->summed.n = 0;
        each->ready = false;
    }
    amt_scheduler_begin(sim->scheduler, &job->work);
    post(sim, (event){.at = sim->now, .kind = READY});
    while (!sim->over) {
        const event next = take(sim);
        happen(sim, &next);
        free(next.items.at);
        for (amt_action action; !sim->over && amt_scheduler_next(sim->scheduler, &action);)
            carry_out(sim, &action);
    }
    if (sim->outcome.end == AMT_ACTION_FINISH)
        audit(sim);
    sim->outcome.seconds = sim->now - began;
    return sim->outcome;
}
