#include "amtrain/report/alignments.h"

#include <math.h>
#include <string.h>

#include "amtrain/base/text.h"
#include "textgrid.h"
#include "textgrid_folder.h"

/* The first three are the tiers'. */
enum { TRANSCRIPTS = AMT_N_TIERS, IDS, SCORES, SUSPECTS, N_LISTS };
static const char *const list_names[] = {
    "words.ctm",       "phones.ctm", "states.ctm",     "aligned.transcription",
    "aligned.fileids", "scores.tsv", AMT_SUSPECTS_FILE};

struct amt_alignment_files {
    const char *out;
    amt_findings *findings;
    amt_file_stream lists[N_LISTS];
    amt_textgrid grid;
    amt_intervals intervals;
    amt_buffer grid_text, prefix, scratch, suspect_lines;
    AMT_ARRAY(amt_suspect) suspects; /* each with the place of its line, which a NUL ends */
    size_t n_suspect;
};

/* A CTM file's fields are apart by spaces. */
static void put_field(amt_buffer *text, const char *field) {
    const size_t first = text->n;
    amt_put_visible(text, field);
    for (size_t at = first; at < text->n; at++)
        text->at[at] = text->at[at] == ' ' ? '_' : text->at[at];
}

static void put_ctm(amt_alignment_files *self, const amt_aligned *aligned, int tier) {
    amt_buffer *text = &self->lists[tier].text;
    AMT_EACH (const amt_interval, interval, self->intervals) {
        const char *label =
            amt_interval_label(interval, tier, &aligned->corpus->dictionary, &self->scratch);
        if (!*label)
            continue;
        amt_put(text, self->prefix.at, self->prefix.n);
        amt_put_ticks(text, interval->start);
        AMT_PUSH(*text, ' ');
        amt_put_ticks(text, interval->end - interval->start);
        AMT_PUSH(*text, ' ');
        amt_put(text, label, strlen(label));
        AMT_PUSH(*text, ' ');
        amt_put_ticks(text, amt_ticks(1 / (1 + expf(-interval->score))));
        AMT_PUSH(*text, '\n');
    }
}

/* From the words' intervals. */
static void put_transcript(amt_alignment_files *self, const amt_aligned *aligned) {
    const amt_corpus *corpus = aligned->corpus;
    const amt_utterance *entry = &corpus->utterances.at[aligned->utterance];
    const char *id = amt_names_get(&corpus->ids, aligned->utterance),
               *recording = amt_names_get(&corpus->recordings, entry->recording);
    amt_buffer *text = &self->lists[TRANSCRIPTS].text, *ids = &self->lists[IDS].text;
    amt_put_format(text, "<s> ");
    for (size_t i = 0; i < self->intervals.n; i++) {
        const amt_interval *word = &self->intervals.at[i];
        if (word->word >= 0)
            amt_dictionary_put_variant(&corpus->dictionary, (size_t)word->word,
                                       word->first.pronunciation, text);
        amt_put_format(text, "%s",
                       word->word >= 0                      ? " "
                       : i > 0 && i + 1 < self->intervals.n ? "<sil> "
                                                            : "");
    }
    const bool is_whole = entry->excerpt.unit == AMT_WHOLE;
    amt_put_format(text, "</s> (%s)\n", is_whole && strrchr(id, '/') ? strrchr(id, '/') + 1 : id);
    if (is_whole)
        amt_put_format(ids, "%s\n", id);
    else
        amt_put_format(ids, "%s %.0f %.0f %s\n", recording,
                       aligned->place.start * aligned->frame_rate,
                       aligned->place.end * aligned->frame_rate - 1, id);
}

static void put_place(const amt_aligned *aligned, amt_span span, amt_buffer *text) {
    const amt_corpus *corpus = aligned->corpus;
    amt_put_visible(text, amt_names_get(&corpus->ids, aligned->utterance));
    AMT_PUSH(*text, '\t');
    amt_put_visible(text, amt_names_get(&corpus->recordings,
                                        corpus->utterances.at[aligned->utterance].recording));
    amt_put_format(text, "\t%.2f\t%.2f\t", span.start, span.end);
}

static amt_span span_of(const amt_aligned *aligned, const amt_misfit *misfit) {
    amt_span span = aligned->place;
    for (size_t i = 0, frame = 0; i < aligned->path.n_stays && frame < misfit->end;
         frame += aligned->path.stays[i++].n_frames) {
        const double start = aligned->spans[i].start,
                     pace = (aligned->spans[i].end - start) / aligned->path.stays[i].n_frames;
        span.start =
            frame <= misfit->first ? start + (double)(misfit->first - frame) * pace : span.start;
        span.end = start + (double)(misfit->end - frame) * pace;
    }
    return span;
}

/* The words are those within the span, and one on either side. */
static void add_suspect(amt_alignment_files *self, const amt_aligned *aligned, amt_span span,
                        float shortfall) {
    enum { MAX_WORDS = 12 };
    const amt_corpus *corpus = aligned->corpus;
    const amt_utterance *entry = &corpus->utterances.at[aligned->utterance];
    amt_buffer *text = &self->suspect_lines;
    const size_t start = text->n;
    put_place(aligned, span, text);
    amt_put_format(text, "%.0f\t", shortfall);
    amt_put_visible(text, amt_names_get(&corpus->transcript_files, entry->file));
    amt_put_format(text, ":%u\t", entry->line);
    size_t first = 0;
    for (size_t i = 0; i < self->intervals.n && self->intervals.at[i].end <= amt_ticks(span.start);
         i++)
        first = self->intervals.at[i].word >= 0 ? i : first;
    for (size_t i = first, n = 0; i < self->intervals.n && n < MAX_WORDS; i++) {
        if (self->intervals.at[i].word < 0)
            continue;
        amt_put(text, " ", n++ > 0);
        amt_put_visible(text, amt_interval_label(&self->intervals.at[i], AMT_TIER_WORDS,
                                                 &corpus->dictionary, &self->scratch));
        if (self->intervals.at[i].start >= amt_ticks(span.end))
            break;
    }
    AMT_PUSH(*text, '\n');
    AMT_PUSH(*text, 0);
    AMT_PUSH(self->suspects, (amt_suspect){shortfall, start});
}

static void put_scores(amt_alignment_files *self, const amt_aligned *aligned) {
    const amt_alignment *path = &aligned->path;
    put_place(aligned, aligned->place, &self->lists[SCORES].text);
    amt_put_format(&self->lists[SCORES].text, "%.3f\t%.0f\n", amt_alignment_fit(path),
                   amt_alignment_shortfall(path));
    for (size_t i = 0; i < path->n_misfits; i++)
        add_suspect(self, aligned, span_of(aligned, &path->misfits[i]), path->misfits[i].shortfall);
}

static amt_status begin(void *context, const amt_corpus *corpus, amt_error *error) {
    const amt_alignment_files *self = context;
    return amt_textgrid_folder_renew(self->out, &corpus->recordings, error);
}

static amt_status write_grid(amt_alignment_files *self, const amt_corpus *corpus,
                             amt_error *error) {
    if (!self->grid.voices.n)
        return AMT_OK;
    self->grid_text.n = 0;
    amt_textgrid_flush(&self->grid, corpus, &self->grid_text);
    return amt_textgrid_folder_write(self->out,
                                     amt_names_get(&corpus->recordings, self->grid.recording),
                                     &self->grid_text, error);
}

static amt_status take(void *context, const amt_aligned *aligned, amt_error *error) {
    amt_alignment_files *self = context;
    const amt_corpus *corpus = aligned->corpus;
    const amt_utterance *entry = &corpus->utterances.at[aligned->utterance];
    self->n_suspect += aligned->path.n_misfits || !aligned->path.n_stays;
    self->intervals.n = self->prefix.n = 0;
    if (!aligned->path.n_stays) {
        add_suspect(self, aligned, aligned->place, INFINITY);
        return AMT_OK;
    }
    if (entry->recording != self->grid.recording)
        AMT_TRY(write_grid(self, corpus, error));
    amt_textgrid_add(&self->grid, aligned);
    put_field(&self->prefix, amt_names_get(&corpus->recordings, entry->recording));
    amt_put_format(&self->prefix, " %d ",
                   AMT_MAX(amt_corpus_request(corpus, entry->source, 0).channel, 1));
    for (int tier = AMT_N_TIERS; tier-- > 0;) {
        self->intervals.n = 0;
        amt_intervals_add(&self->intervals, aligned, tier);
        put_ctm(self, aligned, tier);
    }
    put_transcript(self, aligned);
    put_scores(self, aligned);
    for (int list = 0; list < N_LISTS; list++)
        AMT_TRY(amt_file_stream_spill(&self->lists[list], error));
    return AMT_OK;
}

static amt_status finish(void *context, const amt_corpus *corpus, amt_error *error) {
    amt_alignment_files *self = context;
    AMT_TRY(write_grid(self, corpus, error));
    if (self->suspects.n)
        qsort(self->suspects.at, self->suspects.n, sizeof(amt_suspect), amt_suspects_compare);
    AMT_EACH (const amt_suspect, each, self->suspects)
        amt_put_format(&self->lists[SUSPECTS].text, "%s",
                       (const char *)self->suspect_lines.at + each->place);
    amt_listing_fill(&self->findings->suspects, &self->lists[SUSPECTS].text);
    self->findings->has_suspects = true;
    for (int list = 0; list < N_LISTS; list++)
        AMT_TRY(amt_file_stream_commit(&self->lists[list], error));
    return AMT_OK;
}

amt_alignment_files *amt_alignment_files_new(const char *out, amt_findings *findings) {
    amt_alignment_files *self = amt_alloc(1, sizeof *self);
    self->out = out;
    self->findings = findings;
    for (int list = 0; list < N_LISTS; list++)
        self->lists[list] = amt_file_stream_to(amt_path_join(out, list_names[list]).text);
    amt_put_format(&self->lists[SCORES].text,
                   "utterance\trecording\tstart\tend\tscore\tshortfall\n");
    amt_put_format(&self->lists[SUSPECTS].text,
                   "utterance\trecording\tstart\tend\tshortfall\ttranscript\twords\n");
    return self;
}

amt_alignment_sink amt_alignment_files_sink(amt_alignment_files *files) {
    return (amt_alignment_sink){files, begin, take, finish};
}

size_t amt_alignment_files_free(amt_alignment_files *files) {
    const size_t n_suspect = files->n_suspect;
    for (int list = 0; list < N_LISTS; list++)
        amt_file_stream_free(&files->lists[list]);
    amt_textgrid_free(&files->grid);
    void *blocks[] = {files->grid_text.at,
                      files->intervals.at,
                      files->prefix.at,
                      files->scratch.at,
                      files->suspect_lines.at,
                      files->suspects.at,
                      files};
    for (size_t i = 0; i < AMT_COUNT(blocks); i++)
        free(blocks[i]);
    return n_suspect;
}
