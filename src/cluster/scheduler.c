#include "scheduler_state.h"

/* Ranks often fail together. Trials wait for that to pass, or they would convict the innocent. */
#define TRIAL_DELAY 1.5

/* A partition is seconds of work, so a rank that sits on one for this long is not just slow. */
#define WEDGED_SECONDS 1800.0
#define WEDGED_TIMEOUTS 30

amt_scheduler *amt_scheduler_new(int n_ranks, const int *threads, double timeout) {
    amt_scheduler *s = amt_alloc(1, sizeof *s);
    s->n_ranks = n_ranks;
    s->timeout = timeout;
    s->members = amt_alloc((size_t)n_ranks, sizeof *s->members);
    for (int rank = 0; rank < n_ranks; rank++) {
        s->members[rank] = (member){.alive = threads[rank] > 0,
                                    .ready = true,
                                    .threads = threads[rank],
                                    .weight = threads[rank]};
        s->n_alive += threads[rank] > 0;
    }
    amt_deck_init(&s->deck, n_ranks);
    return s;
}

void amt_scheduler_free(amt_scheduler *s) {
    for (int rank = 0; rank < s->n_ranks; rank++)
        for (int h = 0; h < HANDS; h++)
            free(s->members[rank].hands[h].items.at);
    amt_deck_free(&s->deck);
    void *arrays[] = {s->members,   s->doers.at,   s->homes.at,  s->suspects.at,
                      s->hungry.at, s->planned.at, s->notices.at};
    for (size_t i = 0; i < AMT_COUNT(arrays); i++)
        free(arrays[i]);
    free(s);
}

void amt_scheduler_begin(amt_scheduler *s, const amt_workload *workload) {
    s->work = *workload;
    s->phase = PHASE_DEALING;
    s->must_share = true;
    s->epoch++;
    amt_dealer_weigh(s, true);
    for (member *rank = s->members; rank < s->members + s->n_ranks; rank++) {
        /* A rank that missed the whole of the last job stays on the clock. */
        rank->received_at = rank->ready ? s->now : rank->received_at;
        rank->ready = rank->has_sums = false;
    }
    amt_deck_reset(&s->deck, workload->costs, workload->n_items);
    AMT_RESIZE(s->doers, workload->n_items);
    while (workload->keep && s->homes.n < workload->n_items)
        AMT_PUSH(s->homes, NOBODY);
    for (uint32_t item = 0; item < workload->n_items; item++) {
        const int home = workload->keep ? s->homes.at[item] : NOBODY;
        s->doers.at[item] = NOBODY;
        if (workload->costs[item])
            amt_deck_add(&s->deck, home != NOBODY && s->members[home].alive ? home : s->n_ranks,
                         item);
    }
}

void amt_scheduler_cancel(amt_scheduler *s) {
    s->phase = PHASE_IDLE;
}

void amt_scheduler_heard(amt_scheduler *s, int rank) {
    s->members[rank].heard_at = s->now;
}

void amt_scheduler_receiving(amt_scheduler *s, int rank) {
    s->members[rank].received_at = s->now;
}

void amt_scheduler_ready(amt_scheduler *s, int rank) {
    s->members[rank].ready = true;
    amt_dealer_invite(s, rank);
}

static hand *find_hand(amt_scheduler *s, int rank, uint32_t partition) {
    for (hand *held = s->members[rank].hands; held < s->members[rank].hands + HANDS; held++)
        if (partition && held->partition == partition)
            return held;
    return NULL;
}

static void empty_hand(amt_scheduler *s, hand *held) {
    held->partition = 0;
    s->n_held--;
    s->held_cost -= held->cost;
}

void amt_scheduler_started(amt_scheduler *s, int rank, uint32_t partition) {
    hand *held = find_hand(s, rank, partition);
    if (held)
        held->started = true;
}

bool amt_scheduler_done(amt_scheduler *s, int rank, uint32_t partition, double busy) {
    hand *held = find_hand(s, rank, partition);
    if (!held || s->phase != PHASE_DEALING)
        return false;
    for (size_t i = 0; i < held->items.n; i++) {
        s->doers.at[held->items.at[i]] = rank;
        if (s->work.keep)
            s->homes.at[held->items.at[i]] = rank;
    }
    s->members[rank].has_sums = s->work.has_sums;
    s->members[rank].worked_at = s->now;
    amt_dealer_time(s, &s->members[rank], held->cost, busy);
    empty_hand(s, held);
    amt_dealer_invite(s, rank);
    return true;
}

static bool in_job(const amt_scheduler *s) {
    return s->phase == PHASE_DEALING || s->phase == PHASE_REDUCING;
}

static void end_job(amt_scheduler *s, amt_action_kind how, uint32_t item) {
    if (in_job(s))
        AMT_PUSH(s->notices, (amt_action){.kind = how, .item = item, .epoch = s->epoch});
    s->phase = PHASE_IDLE;
}

static void invite_all(amt_scheduler *s) {
    for (int rank = 0; rank < s->n_ranks; rank++)
        amt_dealer_invite(s, rank);
}

/* Starts the transfers again over the ranks that are left. Their waits start again too. */
static void replan(amt_scheduler *s) {
    s->epoch++;
    s->must_share = true;
    s->phase = in_job(s) ? PHASE_DEALING : s->phase;
    for (int rank = 0; rank < s->n_ranks; rank++)
        s->members[rank].received_at = s->now;
    invite_all(s);
}

static void take_back(amt_scheduler *s, hand *held, uint32_t culprit) {
    for (size_t i = 0; i < held->items.n; i++) {
        const uint32_t item = held->items.at[i];
        if (held->trial && (held->started || item == culprit))
            end_job(s, AMT_ACTION_POISON, item);
        if (item == culprit || culprit == AMT_NO_ITEM || held->trial)
            AMT_PUSH(s->suspects, (suspect){item, item == culprit || held->crashed});
        else
            amt_deck_add(&s->deck, s->n_ranks, item);
    }
    empty_hand(s, held);
}

/* With no worker left, what was merely in a lost rank's hands goes to rank 0. */
static void judge_suspects(amt_scheduler *s) {
    for (; s->suspects.n && s->n_alive == 1; s->suspects.n--) {
        const suspect last = s->suspects.at[s->suspects.n - 1];
        if (last.crashed)
            end_job(s, AMT_ACTION_POISON, last.item);
        amt_deck_add(&s->deck, s->n_ranks, last.item);
    }
}

void amt_scheduler_lose(amt_scheduler *s, int rank, amt_loss loss, uint32_t culprit) {
    member *lost = &s->members[rank];
    if (rank == 0 || !lost->alive)
        return;
    lost->alive = false;
    s->n_alive--;
    s->trials_at = s->now + TRIAL_DELAY;
    AMT_PUSH(s->notices,
             (amt_action){.kind = AMT_ACTION_DROP, .rank = rank, .loss = loss, .item = culprit});
    if (in_job(s)) {
        for (hand *held = lost->hands; held < lost->hands + HANDS; held++)
            if (held->partition)
                take_back(s, held, culprit);
        for (uint32_t item = 0; lost->has_sums && item < s->work.n_items; item++) {
            if (s->doers.at[item] == rank) {
                s->doers.at[item] = NOBODY;
                amt_deck_add(&s->deck, s->n_ranks, item);
            }
        }
        judge_suspects(s);
    }
    amt_dealer_weigh(s, false);
    replan(s);
}

/* Live ranks can stall a transfer only if a link between two of them is cut. */
static void unstall(amt_scheduler *s, int rank) {
    if (!s->flat) {
        s->flat = true;
        AMT_PUSH(s->notices, (amt_action){.kind = AMT_ACTION_FLATTEN});
        replan(s);
    } else if (rank != 0) {
        amt_scheduler_lose(s, rank, AMT_LOSS_STALLED, AMT_NO_ITEM);
    } else {
        end_job(s, AMT_ACTION_STUCK, AMT_NO_ITEM);
    }
}

void amt_scheduler_tick(amt_scheduler *s, double now) {
    /* Twice the timeout, so that a dead rank is found before those that wait for it are blamed. */
    const double patience = 2 * s->timeout, passed = now - s->now;
    s->now = now;
    if (s->trials_at > 0 && now >= s->trials_at) {
        s->trials_at = 0;
        invite_all(s);
    }
    for (int rank = 1; rank < s->n_ranks; rank++) {
        member *watched = &s->members[rank];
        watched->received_at += in_job(s) ? 0 : passed;
        if (!in_job(s) || !(watched->hands[0].partition || watched->hands[1].partition))
            watched->worked_at = now;
        if (watched->alive && now - watched->heard_at > s->timeout)
            amt_scheduler_lose(s, rank, AMT_LOSS_SILENT, AMT_NO_ITEM);
        else if (now - watched->worked_at > AMT_MAX(WEDGED_SECONDS, WEDGED_TIMEOUTS * s->timeout))
            amt_scheduler_lose(s, rank, AMT_LOSS_WEDGED, AMT_NO_ITEM);
        else if (watched->alive && !watched->ready && now - watched->received_at > patience)
            unstall(s, rank);
    }
    if (s->phase == PHASE_REDUCING && now - s->reducing_at > patience)
        unstall(s, 0);
}

void amt_scheduler_reducing(amt_scheduler *s, uint32_t epoch) {
    if (epoch == s->epoch)
        s->reducing_at = s->now;
}

void amt_scheduler_reduced(amt_scheduler *s, uint32_t epoch) {
    if (epoch == s->epoch && s->phase == PHASE_REDUCING)
        end_job(s, AMT_ACTION_FINISH, AMT_NO_ITEM);
}

/* Rank 0, and the live ranks that still need the shared bytes or that have sums. */
static amt_action plan_transfer(amt_scheduler *s, amt_action_kind kind) {
    s->planned.n = 0;
    for (int rank = 0; rank < s->n_ranks; rank++) {
        const member *candidate = &s->members[rank];
        if (rank == 0 || (candidate->alive &&
                          (kind == AMT_ACTION_SHARE ? !candidate->ready : candidate->has_sums)))
            AMT_PUSH(s->planned, (uint32_t)rank);
    }
    return (amt_action){
        .kind = kind,
        .epoch = s->epoch,
        .plan = {s->planned.at, s->planned.n, s->flat ? s->planned.n : AMT_TREE_ARITY}};
}

bool amt_scheduler_next(amt_scheduler *s, amt_action *action) {
    const bool all_done = s->phase == PHASE_DEALING && s->members[0].ready && !s->deck.n &&
                          !s->suspects.n && !s->n_held;
    if (all_done && !s->work.has_sums)
        end_job(s, AMT_ACTION_FINISH, AMT_NO_ITEM);
    if (s->n_noticed < s->notices.n) {
        *action = s->notices.at[s->n_noticed++];
        return true;
    }
    s->notices.n = s->n_noticed = 0;
    if (s->phase != PHASE_DEALING)
        return false;
    if (all_done) {
        s->phase = PHASE_REDUCING;
        s->reducing_at = s->now;
        s->epoch++;
    } else if (!s->must_share) {
        return amt_dealer_next(s, action);
    }
    s->must_share = false;
    *action = plan_transfer(s, all_done ? AMT_ACTION_REDUCE : AMT_ACTION_SHARE);
    return true;
}
