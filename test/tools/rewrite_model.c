/* rewrite_model FROM TO
 * Writes a model's numbers again into an existing folder, with a text mdef and a mixture_weights
 * file, which SphinxTrain's programs need. */
#include "amtrain/frontend/params.h"
#include "amtrain/model/sphinx.h"

int main(int argc, char **argv) {
    static amt_settings settings;
    static amt_model model;
    amt_error error = {"usage: rewrite_model FROM TO"};
    amt_settings_init(&settings);
    settings.train.weight_floor = AMT_LEAST_TIED_WEIGHT;
    if (argc == 3 &&
        amt_params_read(amt_path_join(argv[1], "feat.params").text, &settings, &error) == AMT_OK &&
        amt_model_read(&model, argv[1], &settings, &error) == AMT_OK &&
        amt_model_write(&model, NULL, argv[2], &error) == AMT_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
