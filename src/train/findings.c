#include "amtrain/train/findings.h"

void amt_listing_fill(amt_listing *listing, const amt_buffer *table) {
    listing->n = listing->rows.n = 0;
    for (size_t start = 0, at = 0; at < table->n; at++) {
        if (table->at[at] != '\n')
            continue;
        if (start && amt_listing_admits(listing))
            amt_put(&listing->rows, table->at + start, at + 1 - start);
        start = at + 1;
    }
}

void amt_findings_note_input(amt_findings *findings, const amt_settings *settings,
                             const amt_corpus *corpus) {
    findings->has_input = true;
    findings->settings = *settings;
    amt_listing_fill(&findings->unknown_words, &corpus->unknown_words);
}

void amt_findings_free(amt_findings *findings) {
    for (int cause = 0; cause < AMT_N_SKIP_CAUSES; cause++)
        amt_buffer_free(&findings->skipped[cause].rows);
    amt_buffer_free(&findings->suspects.rows);
    amt_buffer_free(&findings->unknown_words.rows);
    free(findings->census.senones.at);
}
