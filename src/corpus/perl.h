/* The part of Perl that SphinxTrain's configuration files are written in: assignments of scalars,
 * strings with $X and ${X} in them, `.`, comparisons, and, or, not, if, elsif, else and unless.
 * Nothing is run. What is not understood leaves the variables that it could change in doubt. */
#ifndef AMTRAIN_CORPUS_PERL_H
#define AMTRAIN_CORPUS_PERL_H

#include "amtrain/base/names.h"

typedef struct {
    uint32_t value; /* in the script's `values` */
    size_t line;    /* of its last assignment */
    size_t doubt;   /* the line that was not understood, or 0 */
} amt_perl_variable;

typedef struct {
    /* Assignments to this variable are recorded, but later lines see `pinned_value`. */
    const char *pinned, *pinned_value;

    amt_names names, values;
    AMT_ARRAY(amt_perl_variable) variables; /* numbered as `names` */
    size_t doubt; /* the first line that could have changed any variable at all, or 0 */
} amt_perl;

void amt_perl_read(amt_perl *script, const char *source);
void amt_perl_free(amt_perl *script);

/* NULL if it is never assigned. */
const amt_perl_variable *amt_perl_find(const amt_perl *script, const char *name);

#endif
