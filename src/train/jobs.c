#include "jobs.h"

#include <sndfile.h>
#include <stdio.h>
#include <zlib.h>

#include "amtrain/train/train.h"

#define MEASURING_SECONDS 0.2

static amt_status prepare(int choice, bool measure, amt_engine *engine, amt_error *error) {
    const amt_kernel *kernel = NULL;
    AMT_TRY(amt_kernel_choose(choice, &kernel, error));
    engine->handle = kernel;
    engine->speed = measure ? amt_kernel_speed(kernel, MEASURING_SECONDS) : 0;
    snprintf(engine->name, sizeof engine->name, "%s", kernel->name);
    return AMT_OK;
}

void amt_train_equip(amt_program *program) {
    static const amt_job_type *const types[] = {&amt_cepstra_job, &amt_moments_job, &amt_pass_job,
                                                &amt_scatter_job, &amt_mmi_job,     &amt_align_job,
                                                &amt_tree_job};
    program->job_types = types;
    program->n_job_types = AMT_COUNT(types);
    program->prepare = prepare;
    snprintf(program->libraries, sizeof program->libraries, "%s, zlib %s", sf_version_string(),
             zlibVersion());
}
