/* Model definitions. */
#ifndef AMTRAIN_MODEL_MDEF_H
#define AMTRAIN_MODEL_MDEF_H

#include "amtrain/model/sphinx.h"

void amt_mdef_put(const amt_phones *phones, const amt_tying *tying, amt_buffer *text);

/* Both start zeroed. Free the tying either way. */
amt_status amt_mdef_read(const char *path, amt_phones *phones, amt_tying *tying, amt_error *error);

/* Ties the widest set of triphones that PocketSphinx can load: all, or those that the dictionary
 * can form, or those that training saw. The model must have trees. Free the tying either way. */
amt_status amt_mdef_cover(const amt_model *model, const amt_dictionary *dictionary,
                          amt_tying *tying, amt_error *error);

#endif
