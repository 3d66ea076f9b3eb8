# The defaults of the settings are this recipe's.
stages:
  - monophones
  - trees
  - mixtures
