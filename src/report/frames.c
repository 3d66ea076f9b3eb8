#include "frames.h"

#include <math.h>

#include "amtrain/base/text.h"

double amt_bin_start(int bin, double least_frames) {
    return bin ? ldexp(least_frames, bin - AMT_N_STARVED_BINS) : 0;
}

static int compare_senones(const void *a, const void *b) {
    const amt_senone_frames *x = a, *y = b;
    return x->frames != y->frames ? (x->frames < y->frames ? -1 : 1)
                                  : (x->senone > y->senone) - (x->senone < y->senone);
}

static void set_senones(json_t *summary, const amt_census *census, double least_frames) {
    AMT_ARRAY(amt_senone_frames) starved = {0};
    json_int_t counts[AMT_N_BINS] = {0};
    AMT_EACH (const amt_senone_frames, each, census->senones) {
        int bin = 0;
        while (bin + 1 < AMT_N_BINS && each->frames >= amt_bin_start(bin + 1, least_frames))
            bin++;
        counts[bin]++;
        if (bin < AMT_N_STARVED_BINS)
            AMT_PUSH(starved, *each);
    }
    if (starved.n)
        qsort(starved.at, starved.n, sizeof *starved.at, compare_senones);
    json_t *bins = json_array(), *worst = json_array();
    for (int bin = 0; bin < AMT_N_BINS; bin++)
        json_array_append_new(bins, json_integer(counts[bin]));
    for (size_t i = 0; i < AMT_MIN(starved.n, AMT_MAX_LISTED); i++) {
        const amt_senone_frames *each = &starved.at[i];
        json_array_append_new(
            worst, json_pack("{si so si sf}", "senone", (int)each->senone, "phone",
                             amt_json_visible(census->phones.names[each->phone]), "state",
                             (int)each->state + 1, "frames", floor(each->frames * 10) / 10));
    }
    json_object_update_new(summary, json_pack("{sf so so}", "least_frames", least_frames, "bins",
                                              bins, "starved", worst));
    free(starved.at);
}

json_t *amt_frames_summarise(const amt_findings *findings) {
    const amt_census *census = &findings->census;
    if (!census->pass)
        return NULL;
    json_t *phones = json_array();
    for (int phone = 0; phone < census->phones.n; phone++)
        json_array_append_new(
            phones, json_pack("{so sI}", "phone", amt_json_visible(census->phones.names[phone]),
                              "frames", (json_int_t)round(census->phone_frames[phone])));
    json_t *summary = json_pack("{si so}", "pass", census->pass, "phones", phones);
    if (census->senones.n)
        set_senones(summary, census, findings->settings.trees.min_frames);
    return summary;
}

amt_status amt_frames_write_senones(const amt_census *census, const char *out, amt_error *error) {
    if (!census->senones.n)
        return AMT_OK;
    amt_buffer text = {0};
    amt_put_format(&text, "senone\tphone\tstate\tframes\n");
    AMT_EACH (const amt_senone_frames, each, census->senones) {
        amt_put_format(&text, "%u\t", each->senone);
        amt_put_visible(&text, census->phones.names[each->phone]);
        amt_put_format(&text, "\t%u\t%.1f\n", each->state + 1, floor(each->frames * 10) / 10);
    }
    const amt_status status =
        amt_file_replace(amt_path_join(out, AMT_SENONES_FILE).text, &text, AMT_VOLATILE, error);
    amt_buffer_free(&text);
    return status;
}
