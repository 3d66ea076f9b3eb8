#include "amtrain/base/log.h"
#include "amtrain/corpus/corpus.h"
#include "amtrain/train/train.h"
#include "commands.h"

/* More of one kind would bury the other kinds. */
enum { MAX_SHOWN = 100 };

static void on_event(void *context, const amt_event *event, const amt_progress *progress) {
    (void)context, (void)progress;
    if (event->kind == AMT_EVENT_FAULT)
        amt_log("warning: %s", event->text);
}

static amt_status on_watch(void *context, const amt_progress *progress, amt_error *error) {
    (void)context, (void)progress, (void)error;
    return AMT_OK;
}

static void put_summary(const amt_corpus_summary *summary, amt_buffer *text) {
    amt_put_format(text,
                   "corpus: %zu utterances, %.2f hours, %zu speaker%s, %d phones, %d samples per "
                   "second; %zu utterances skipped\n",
                   summary->n_utterances, summary->hours, summary->n_speakers,
                   summary->n_speakers == 1 ? "" : "s", summary->n_phones, summary->sample_rate,
                   summary->n_skipped);
    if (summary->senones)
        amt_put_format(text, "model:  up to %d senones of %d densities\n", summary->senones,
                       summary->densities);
    else
        amt_put_format(text, "model:  context-independent, with up to %d densities\n",
                       summary->densities);
    amt_put_format(
        text, "needs:  about %.0f MB of memory on rank 0, and %.0f MB in OUT for the cepstra\n",
        summary->memory_bytes / 1e6, summary->cache_bytes / 1e6);
}

static amt_status report(const amt_options *options, const amt_problems *problems,
                         const amt_corpus_summary *summary, bool is_ready, amt_error *error) {
    amt_buffer text = {0};
    amt_problems_put(problems, MAX_SHOWN, &text);
    if (problems->all.n > MAX_SHOWN)
        amt_put_format(
            &text, options->out ? "The whole list is in problems.txt, in OUT.\n"
                                : "With -o OUT, the whole list is written to OUT/problems.txt.\n");
    if (text.n)
        amt_put_format(&text, "\n");
    if (summary->n_utterances)
        put_summary(summary, &text);
    if (is_ready)
        amt_put_format(&text, "Training can start.\n");
    return amt_command_print(&text, error);
}

amt_status amt_command_check(amt_cluster *cluster, amt_options *options, amt_error *error) {
    amt_problems problems = {0};
    amt_progress progress = {0};
    amt_corpus_summary summary = {0};
    amt_status status = amt_project_read(options->project, &options->settings, &problems, error);
    if (status == AMT_OK && options->out)
        status = amt_folder_make(options->out, error);
    if (status == AMT_OK)
        status = amt_check(&(amt_run){cluster,
                                      &options->settings,
                                      options->out,
                                      options->model,
                                      &problems,
                                      {NULL, on_event, on_watch},
                                      &progress,
                                      NULL},
                           &summary, error);
    const amt_status printed = report(options, &problems, &summary, status == AMT_OK, error);
    amt_problems_free(&problems);
    return printed == AMT_OK ? status : printed;
}
