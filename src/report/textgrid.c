#include "textgrid.h"

#include <string.h>

#include "amtrain/base/text.h"

#define PUT_TEXT(buffer, literal) amt_put(buffer, literal, sizeof(literal) - 1)

static void empty(amt_textgrid *grid) {
    AMT_EACH (amt_voice, voice, grid->voices)
        for (int tier = 0; tier < AMT_N_TIERS; tier++)
            free(voice->tiers[tier].at);
    grid->voices.n = 0;
    grid->end = 0;
}

void amt_textgrid_free(amt_textgrid *grid) {
    empty(grid);
    free(grid->voices.at);
    amt_buffer_free(&grid->scratch);
}

void amt_textgrid_add(amt_textgrid *grid, const amt_aligned *aligned) {
    const amt_utterance *entry = &aligned->corpus->utterances.at[aligned->utterance];
    size_t v = 0;
    while (v < grid->voices.n && grid->voices.at[v].speaker != entry->speaker)
        v++;
    if (v == grid->voices.n)
        AMT_PUSH(grid->voices, (amt_voice){.speaker = entry->speaker});
    for (int tier = 0; tier < AMT_N_TIERS; tier++)
        amt_intervals_add(&grid->voices.at[v].tiers[tier], aligned, tier);
    grid->recording = entry->recording;
    grid->end = AMT_MAX(grid->end, amt_ticks(aligned->recording_seconds));
}

/* Praat doubles a quote within a text. */
static void put_quoted(amt_buffer *text, const char *label) {
    PUT_TEXT(text, "\"");
    for (const char *quote; (quote = strchr(label, '"')); label = quote + 1) {
        amt_put(text, label, (size_t)(quote - label));
        PUT_TEXT(text, "\"\"");
    }
    amt_put(text, label, strlen(label));
    PUT_TEXT(text, "\"\n");
}

/* Counts the interval, and appends it unless `text` is NULL. */
static void put_interval(amt_buffer *text, size_t *n, int64_t start, int64_t end,
                         const char *label) {
    *n += end > start;
    if (!text || end <= start)
        return;
    PUT_TEXT(text, "        intervals [");
    amt_put_ticks(text, (int64_t)*n * AMT_TICKS_PER_SECOND);
    text->n -= strlen(".0000");
    PUT_TEXT(text, "]:\n            xmin = ");
    amt_put_ticks(text, start);
    PUT_TEXT(text, "\n            xmax = ");
    amt_put_ticks(text, end);
    PUT_TEXT(text, "\n            text = ");
    put_quoted(text, label);
}

/* A tier must cover the whole recording, so the gaps become empty intervals. */
static size_t put_intervals(amt_textgrid *grid, const amt_intervals *intervals, int tier,
                            const amt_dictionary *dictionary, amt_buffer *text) {
    size_t n = 0;
    int64_t now = 0;
    AMT_EACH (const amt_interval, interval, *intervals) {
        const int64_t start = AMT_MAX(interval->start, now),
                      end = AMT_MIN(interval->end, grid->end);
        if (end <= start || (tier == AMT_TIER_WORDS && interval->word < 0))
            continue;
        put_interval(text, &n, now, start, "");
        put_interval(text, &n, start, end,
                     text ? amt_interval_label(interval, tier, dictionary, &grid->scratch) : "");
        now = end;
    }
    put_interval(text, &n, now, grid->end, "");
    return n;
}

void amt_textgrid_flush(amt_textgrid *grid, const amt_corpus *corpus, amt_buffer *text) {
    static const char *const names[] = {"words", "phones", "states"};
    const double end = (double)grid->end / AMT_TICKS_PER_SECOND;
    amt_put_format(text,
                   "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = "
                   "%.4f\ntiers? <exists>\nsize = %zu\nitem []:\n",
                   end, AMT_N_TIERS * grid->voices.n);
    for (size_t i = 0; i < AMT_N_TIERS * grid->voices.n; i++) {
        const amt_voice *voice = &grid->voices.at[i / AMT_N_TIERS];
        const int tier = (int)(i % AMT_N_TIERS);
        amt_put_format(text,
                       "    item [%zu]:\n        class = \"IntervalTier\"\n        name = ", i + 1);
        grid->scratch.n = 0;
        if (grid->voices.n > 1) {
            amt_put_inert(&grid->scratch, amt_names_get(&corpus->speakers, voice->speaker));
            PUT_TEXT(&grid->scratch, " - ");
        }
        amt_put_format(&grid->scratch, "%s", names[tier]);
        put_quoted(text, amt_buffer_text(&grid->scratch));
        amt_put_format(
            text, "        xmin = 0\n        xmax = %.4f\n        intervals: size = %zu\n", end,
            put_intervals(grid, &voice->tiers[tier], tier, &corpus->dictionary, NULL));
        put_intervals(grid, &voice->tiers[tier], tier, &corpus->dictionary, text);
    }
    empty(grid);
}
