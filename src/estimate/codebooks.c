/* The first codebooks: k-means over a continuous model's Gaussians, each standing for its frames.
 * Centroids are doubled by splitting, and a Gaussian belongs to the one that finds it likeliest. */
#include <math.h>

#include "amtrain/base/numeric.h"
#include "amtrain/base/threads.h"
#include "amtrain/estimate/tied.h"
#include "amtrain/estimate/update.h"

enum { ROUNDS = 4 };

/* The senones' first weights are this flat, as their Gaussians are broader than the centroids. */
#define WEIGHT_POWER 0.5

typedef struct {
    amt_model *model; /* with its streams and tied senones, but still its continuous mixtures */
    const amt_train_settings *settings;
    amt_mixtures *made;       /* [codebook][stream] */
    int places[AMT_MAX_DIMS]; /* [dim]: in the continuous mixtures */
} conversion;

/* One stream of one of the continuous Gaussians. */
typedef struct {
    size_t senone;
    double weight, frames;
    float means[AMT_MAX_DIMS], variances[AMT_MAX_DIMS];
} point;

typedef struct {
    AMT_ARRAY(point) points;
    amt_mixtures *centroids;
    double constants[AMT_MAX_DENSITIES];
    amt_floats precisions;
} clustering;

static double gather(clustering *c, const conversion *job, size_t codebook, int stream) {
    const amt_model *model = job->model;
    const amt_mixtures *from = &model->mixtures;
    const int *order = job->places + model->space.starts[stream];
    double total = 0;
    for (size_t senone = 0; senone < from->occupancies.n; senone++) {
        if (model->tied.codebook_of.at[senone] != codebook)
            continue;
        for (size_t k = from->starts.at[senone]; k < from->starts.at[senone + 1]; k++) {
            point p = {senone,
                       from->weights.at[k],
                       from->weights.at[k] * (from->occupancies.at[senone] + 1e-3),
                       {0},
                       {0}};
            for (int d = 0; d < model->space.starts[stream + 1] - model->space.starts[stream];
                 d++) {
                p.means[d] = from->means.at[k * from->n_dims + order[d]];
                p.variances[d] = from->variances.at[k * from->n_dims + order[d]];
            }
            AMT_PUSH(c->points, p);
            total += p.frames;
        }
    }
    return total;
}

static void prepare(clustering *c) {
    const size_t n_dims = (size_t)c->centroids->n_dims;
    AMT_RESIZE(c->precisions, c->centroids->variances.n);
    for (size_t k = 0; k < c->centroids->weights.n; k++) {
        double variances[AMT_MAX_DIMS];
        for (size_t d = 0; d < n_dims; d++)
            c->precisions.at[k * n_dims + d] =
                (float)(1 / (variances[d] = c->centroids->variances.at[k * n_dims + d]));
        c->constants[k] = AMT_LN2 * amt_log2_product(variances, (int)n_dims);
    }
}

/* Fills each centroid's mean log-likelihood of the point's frames, and returns the best one. */
static size_t nearest(const clustering *c, const point *p, double *logs) {
    const size_t n_dims = (size_t)c->centroids->n_dims;
    size_t best = 0;
    for (size_t k = 0; k < c->centroids->weights.n; k++) {
        float distance = 0;
        for (size_t d = 0; d < n_dims; d++) {
            const float offset = p->means[d] - c->centroids->means.at[k * n_dims + d];
            distance += (offset * offset + p->variances[d]) * c->precisions.at[k * n_dims + d];
        }
        logs[k] = -0.5 * (distance + c->constants[k]);
        best = logs[k] > logs[best] ? k : best;
    }
    return best;
}

/* A centroid that wins no point stays where it is. */
static void move_centroids(clustering *c) {
    amt_mixtures *centroids = c->centroids;
    const size_t n = centroids->weights.n, n_dims = (size_t)centroids->n_dims,
                 size = 2 * n_dims + 1;
    double *totals = amt_alloc(n * size, sizeof *totals), logs[AMT_MAX_DENSITIES];
    AMT_EACH (const point, p, c->points) {
        double *total = totals + (n > 1 ? nearest(c, p, logs) : 0) * size;
        for (size_t d = 0; d < n_dims; d++) {
            total[d] += p->frames * p->means[d];
            total[n_dims + d] += p->frames * ((double)p->means[d] * p->means[d] + p->variances[d]);
        }
        total[2 * n_dims] += p->frames;
    }
    for (size_t k = 0; k < n; k++) {
        const double *total = totals + k * size, frames = total[2 * n_dims];
        centroids->weights.at[k] = (float)frames;
        for (size_t d = 0; d < n_dims && frames > 0; d++) {
            centroids->means.at[k * n_dims + d] = (float)(total[d] / frames);
            centroids->variances.at[k * n_dims + d] =
                (float)fmax((total[n_dims + d] - total[d] * total[d] / frames) / frames, 1e-8);
        }
    }
    amt_floor_probabilities(centroids->weights.at, n, 1e-5, false);
    free(totals);
    prepare(c);
}

static void weigh_senones(const clustering *c, amt_model *model, int stream) {
    const size_t n = c->centroids->weights.n;
    AMT_EACH (const point, p, c->points) {
        double shares[AMT_MAX_DENSITIES] = {0}, sum = 0;
        const double best = shares[nearest(c, p, shares)];
        for (size_t k = 0; k < n; k++)
            sum += shares[k] = amt_exp2(fmax(WEIGHT_POWER * (shares[k] - best) / AMT_LN2, -12));
        for (size_t k = 0; k < n; k++)
            amt_tied_weights(model, p->senone, stream)[k] +=
                (float)(0.999 * p->weight * shares[k] / sum);
    }
}

static void make_codebook(void *context, size_t index) {
    const conversion *job = context;
    amt_model *model = job->model;
    const int stream = (int)(index % (size_t)model->space.n_streams);
    clustering c = {.centroids = &job->made[index]};
    amt_mixtures_init(c.centroids, model->space.starts[stream + 1] - model->space.starts[stream]);
    amt_mixtures_add(c.centroids, 1,
                     (float)gather(&c, job, index / (size_t)model->space.n_streams, stream));
    move_centroids(&c);
    for (int width = 2; width < 2 * model->tied.width; width *= 2) {
        amt_split(c.centroids, AMT_TOP_N, AMT_MIN(width, model->tied.width), job->settings, NULL);
        prepare(&c);
        for (int round = 0; round < ROUNDS; round++)
            move_centroids(&c);
    }
    weigh_senones(&c, model, stream);
    free(c.points.at);
    free(c.precisions.at);
}

/* Fills in where each dimension of the divided space is in the undivided one, which a given model
 * may have reordered already. */
static amt_status divide(amt_space *space, const char *streams, int *places, amt_error *error) {
    amt_space divided = *space;
    amt_buffer text = {0};
    amt_put_format(&text, "%s", streams);
    if (!space->transform.n)
        divided = amt_space_raw(space->feat, space->n_cepstra);
    if (!*streams && divided.n_dims >= 3 && !space->transform.n && space->feat != AMT_FEAT_S2_4X)
        amt_space_put_thirds(divided.n_dims, &text);
    const amt_status status = amt_space_divide(&divided, amt_buffer_text(&text), error);
    amt_buffer_free(&text);
    AMT_TRY(status);
    for (int d = 0; d < divided.n_dims; d++) {
        for (places[d] = 0; space->order[places[d]] != divided.order[d];)
            if (++places[d] == space->n_dims)
                return AMT_FAIL(
                    error,
                    "the given model has no dimension %d; set model.streams to those that it has",
                    divided.order[d]);
    }
    *space = divided;
    return AMT_OK;
}

amt_status amt_tied_start(amt_model *model, int width, const amt_settings *settings, int n_threads,
                          amt_error *error) {
    conversion job = {.model = model, .settings = &settings->train};
    AMT_TRY(divide(&model->space, settings->model.streams.text, job.places, error));
    amt_tied *tied = &model->tied;
    const size_t n_streams = (size_t)model->space.n_streams,
                 n_codebooks = settings->model.type == AMT_MODEL_PTM ? (size_t)model->phones.n : 1;
    amt_model_assign_codebooks(model, (uint32_t)n_codebooks);
    tied->width = width;
    while (tied->weights.n < tied->codebook_of.n * n_streams * (size_t)width)
        AMT_PUSH(tied->weights, 0);
    job.made = amt_alloc(n_codebooks * n_streams, sizeof *job.made);

    amt_parallel_for(n_threads, n_codebooks * n_streams, make_codebook, &job);
    for (size_t i = 0; i < n_codebooks * n_streams; i++) {
        if (i < n_streams)
            amt_mixtures_init(&tied->codebooks[i], job.made[i].n_dims);
        amt_mixtures_add_copy(&tied->codebooks[i % n_streams], &job.made[i], 0,
                              amt_mixture_size(&job.made[i], 0));
        amt_mixtures_free(&job.made[i]);
    }
    free(job.made);
    amt_mixtures_free(&model->mixtures);
    return AMT_OK;
}
