# Stages of your own, in place of the recipe's. Copy this to the corpus's folder, as amtrain.yaml.
# With no `lda` and `mllt`, the model has no feature_transform. docs/recipes.md lists the stages.

stages:
  - monophones
  - align                                      # leaves out transcripts that do not fit
  - trees
  - {stage: mixtures, train.max_densities: 4}  # a setting for this stage alone
  - trees                                      # again, from the better alignment
  - mixtures
