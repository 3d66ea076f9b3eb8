# No copies, and fewer passes in a narrower beam, for a first look at a corpus.
corpus:
  speed_change: none
search:
  beam: 1e-30
train:
  max_passes: 3
stages:
  - {stage: monophones, train.max_passes: 6}
  - align
  - trees
  - lda
  - mllt
  - trees
  - {stage: mixtures, search.viterbi: yes}
