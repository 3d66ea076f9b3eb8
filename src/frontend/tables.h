/* The front end's constant tables. */
#ifndef AMTRAIN_FRONTEND_TABLES_H
#define AMTRAIN_FRONTEND_TABLES_H

#include "amtrain/frontend/cepstra.h"

typedef struct {
    amt_filterbank bank; /* points into the arrays below */
    float *window, *twiddles;
    int32_t *reversed;
    int32_t filter_bins[2 * AMT_MAX_FILTERS];
    amt_floats filter_weights;
    float cosines[AMT_MAX_CEPSTRA * AMT_MAX_FILTERS]; /* [ncep][nfilt], with the lifter in */
} amt_frontend_tables;

void amt_frontend_tables_init(amt_frontend_tables *tables, const amt_frontend_settings *settings,
                              double speed);
void amt_frontend_tables_free(amt_frontend_tables *tables);

#endif
