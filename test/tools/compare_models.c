/* compare_models FOLDER FOLDER
 * Prints the largest differences between two models of one shape: of means, in standard
 * deviations; of variances, relative; of mixture weights; and of transitions. */
#include <math.h>
#include <stdio.h>

#include "amtrain/model/sphinx.h"

static amt_model models[2];

static double largest_difference(const amt_floats *a, const amt_floats *b, const amt_floats *units,
                                 double power) {
    double largest = a->n == b->n ? 0 : 1e9;
    for (size_t i = 0; i < a->n && i < b->n; i++)
        largest = fmax(largest, fabsf(a->at[i] - b->at[i]) / pow(units->at[i], power));
    return largest;
}

int main(int argc, char **argv) {
    static const amt_settings floors = {
        .frontend.ncep = 13,
        .train = {.variance_floor = 1e-4, .weight_floor = 1e-12, .transition_floor = 1e-12}};
    amt_error error = {"usage: compare_models FOLDER FOLDER"};
    if (argc != 3 || amt_model_read(&models[0], argv[1], &floors, &error) != AMT_OK ||
        amt_model_read(&models[1], argv[2], &floors, &error) != AMT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    const amt_mixtures *a = &models[0].mixtures, *b = &models[1].mixtures;
    printf("%.7f %.7f %.7f %.7f\n", largest_difference(&a->means, &b->means, &a->variances, 0.5),
           largest_difference(&a->variances, &b->variances, &a->variances, 1),
           largest_difference(&a->weights, &b->weights, &a->weights, 0),
           largest_difference(&models[0].transitions, &models[1].transitions,
                              &models[0].transitions, 0));
    return EXIT_SUCCESS;
}
