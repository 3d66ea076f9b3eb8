/* The variables of SphinxTrain's template for etc/sphinx_train.cfg. */
#ifndef AMTRAIN_CORPUS_CFG_VARIABLES_H
#define AMTRAIN_CORPUS_CFG_VARIABLES_H

#include <stdbool.h>

/* A variable, without its CFG_, with its value in the template (NULL for a path) and the setting
 * that it becomes: a key, a feat.params name after a dash, "*" if it is handled by name, or NULL if
 * it has no effect. */
typedef struct {
    const char *name, *template, *key;
} amt_cfg_variable;

/* Each ends with one that has no name. The second has what `evaluate` takes besides. */
extern const amt_cfg_variable amt_cfg_training[], amt_cfg_decoding[];

/* These look among the training variables, and give NULL if there is none. */
const amt_cfg_variable *amt_cfg_by_name(const char *name);
const amt_cfg_variable *amt_cfg_by_key(const char *key);

bool amt_cfg_is_template(const amt_cfg_variable *variable, const char *value);

/* Whether it only names SphinxTrain's own files, or tunes a step that is itself off or listed. */
bool amt_cfg_is_plumbing(const char *name);

#endif
