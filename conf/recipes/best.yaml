# The default recipe, and then discriminative training.
stages:
  - {stage: monophones, train.copies: no}
  - align
  - {stage: trees, train.copies: no}
  - {stage: mixtures, train.copies: no, train.max_densities: 2, train.max_passes: 3}
  - lda
  - {stage: mllt, train.copies: no}
  - trees
  - mllt
  - {stage: mixtures, train.copies: no, train.max_densities: 4, train.max_passes: 4}
  - {stage: mixtures, train.max_passes: 6}
  - mmi
