#include "history.h"

#include <math.h>
#include <string.h>

#define LAST(array) (&(array).at[(array).n - 1])

/* Takes the records that start before `time` off the front. */
#define FORGET_BEFORE(array, time)                                                                 \
    do {                                                                                           \
        size_t n_old = 0;                                                                          \
        while (n_old < (array).n && (array).at[n_old].start < (time))                              \
            n_old++;                                                                               \
        (array).n -= n_old;                                                                        \
        if (n_old)                                                                                 \
            memmove((array).at, (array).at + n_old, (array).n * sizeof *(array).at);               \
    } while (0)

bool amt_is_same_stage(const amt_stage_id *one, const amt_stage_id *other) {
    return one->step == other->step && strcmp(one->name, other->name) == 0;
}

void amt_history_free(amt_history *history) {
    void *blocks[] = {history->runs.at,  history->stages.at, history->passes.at,
                      history->loads.at, history->notes.at,  history->texts.at};
    for (size_t i = 0; i < AMT_COUNT(blocks); i++)
        free(blocks[i]);
    json_decref(history->census);
}

static size_t keep_text(amt_history *history, const char *text) {
    const size_t place = history->texts.n;
    amt_put_string(&history->texts, text);
    return place;
}

void amt_history_begin_run(amt_history *history, double started, int n_ranks) {
    /* The gap keeps two runs from starting at one time. */
    const double start = history->runs.n ? amt_history_run(history)->end + 1e-6 : 0;
    AMT_PUSH(history->runs,
             (amt_past_run){start, start, started, n_ranks, 0, "", keep_text(history, "")});
    AMT_PUSH(history->stages, (amt_past_stage){start, start, {"reading", 0}});
}

void amt_history_reach(amt_history *history, const char *stage, int step, double seconds) {
    amt_past_run *run = amt_history_run(history);
    run->end = LAST(history->stages)->end = fmax(run->end, run->start + fmin(seconds, 1e9));
    amt_past_stage next = {run->end, run->end, {.step = step}};
    snprintf(next.stage.name, sizeof next.stage.name, "%s", stage);
    if (!amt_is_same_stage(&next.stage, &LAST(history->stages)->stage))
        AMT_PUSH(history->stages, next);
}

void amt_history_end_run(amt_history *history, const char *state, const char *message) {
    amt_past_run *run = amt_history_run(history);
    snprintf(run->state, sizeof run->state, "%s", state);
    run->message = keep_text(history, message);
}

static void forget_passes_after(amt_history *history, int number) {
    while (history->passes.n && LAST(history->passes)->number > number)
        history->passes.n--;
    if (amt_json_int(history->census, "pass") > number) {
        json_decref(history->census);
        history->census = NULL;
    }
}

/* Earlier runs count if this one goes on from a pass of theirs, or from the features that they were
 * still making. */
static void resume(amt_history *history, const json_t *event) {
    const int number = amt_json_int(event, "passes");
    const bool had_passes = history->passes.n;
    forget_passes_after(history, number);
    const amt_past_pass *pass = history->passes.n ? LAST(history->passes) : NULL;
    const amt_past_run *run = amt_history_run(history);
    if (pass ? pass->number == number &&
                   fabs(pass->loglik_per_frame - amt_json_number(event, "loglik_per_frame")) < 1e-9
             : !had_passes && run > history->runs.at && strcmp(run[-1].state, "failed") != 0)
        return;
    const double start = run->start;
    forget_passes_after(history, -1);
    FORGET_BEFORE(history->runs, start);
    FORGET_BEFORE(history->stages, start);
    FORGET_BEFORE(history->loads, start);
    FORGET_BEFORE(history->notes, start);
}

static void add_pass(amt_history *history, const json_t *event) {
    const amt_past_pass pass = {LAST(history->stages)->stage,
                                amt_json_int(event, "passes"),
                                amt_json_int(event, "senones"),
                                amt_json_int(event, "densities"),
                                amt_json_number(event, "loglik_per_frame"),
                                amt_json_number(event, "pass_seconds")};
    forget_passes_after(history, pass.number - 1);
    AMT_PUSH(history->passes, pass);
    amt_history_run(history)->n_passes++;
}

static void add_load(amt_history *history, const json_t *lanes) {
    const amt_past_run *run = amt_history_run(history);
    amt_past_load load = {.start =
                              fmax(run->start, history->loads.n ? LAST(history->loads)->end : 0),
                          .end = run->end,
                          .n_lanes = (int)AMT_MIN(json_array_size(lanes), AMT_MAX_LANES)};
    for (int lane = 0; lane < load.n_lanes; lane++) {
        const json_t *uses = json_array_get(lanes, lane);
        load.is_lost[lane] = !json_is_array(uses);
        for (int use = 0; use < AMT_N_USES; use++)
            load.seconds[lane][use] = (float)json_number_value(json_array_get(uses, use));
    }
    if (load.n_lanes)
        AMT_PUSH(history->loads, load);
}

void amt_history_add(amt_history *history, json_t *event) {
    const char *kind = amt_json_text(event, "event"), *message = amt_json_text(event, "message");
    amt_history_reach(history, amt_json_text(event, "stage"), amt_json_int(event, "step"),
                      amt_json_number(event, "seconds"));
    add_load(history, json_object_get(event, "lanes"));
    if (strcmp(kind, "pass") == 0) {
        add_pass(history, event);
    } else if (strcmp(kind, "resume") == 0) {
        resume(history, event);
    } else if (strcmp(kind, "frames") == 0) {
        json_decref(history->census);
        history->census = json_incref(event);
    } else if (strcmp(kind, "fault") == 0 || strcmp(kind, "note") == 0) {
        AMT_PUSH(history->notes, (amt_past_note){amt_history_run(history)->end, *kind == 'f',
                                                 keep_text(history, message)});
    } else if (strcmp(kind, "end") == 0) {
        amt_history_end_run(history, amt_json_text(event, "state"), message);
    }
}

void amt_history_read(amt_history *history, const char *path, const char *command) {
    static const char skip[] = "{\"event\": \"skip\"";
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    for (bool counts = false; getline(&line, &capacity, file) > 0;) {
        /* Skips can be most of the file, and each run names them again. */
        json_t *event = strncmp(line, skip, strlen(skip)) == 0 ? NULL : json_loads(line, 0, NULL);
        if (strcmp(amt_json_text(event, "event"), "start") == 0) {
            counts = strcmp(amt_json_text(event, "command"), command) == 0;
            if (counts)
                amt_history_begin_run(history, amt_json_number(event, "started"),
                                      amt_json_int(event, "ranks"));
        } else if (counts && *amt_json_text(event, "stage")) {
            amt_history_add(history, event);
        }
        json_decref(event);
    }
    free(line);
    fclose(file);
}
