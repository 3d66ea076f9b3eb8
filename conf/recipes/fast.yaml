stages:
  - monophones
  - trees
  - mixtures
