/* Passes over the corpus, from rank 0's side. Each gives sums for the caller to free. */
#ifndef AMTRAIN_TRAIN_PASS_H
#define AMTRAIN_TRAIN_PASS_H

#include "amtrain/model/model.h"
#include "session.h"

/* The rows that amt_flat_start needs. */
amt_status amt_pass_moments(amt_session *session, const amt_settings *settings, amt_sums *sums,
                            amt_error *error);

/* Baum-Welch, with a row for each of the model's densities; or, if `untied` is given, for each of
 * its senones. Reports the pass, and replaces `failures`. */
amt_status amt_pass_run(amt_session *session, const amt_settings *settings, const amt_model *model,
                        const amt_tying *untied, amt_sums *sums, amt_failures *failures,
                        amt_error *error);

/* Initialises `untied` with every triphone that the corpus's graphs can hold. */
void amt_pass_find_triphones(const amt_session *session, const amt_settings *settings, int n_states,
                             amt_tying *untied);

#endif
