# A model that is cheap to decode with. Copy this to the corpus's folder, as amtrain.yaml.

model:
  type: ptm       # the senones of a phone share its Gaussians
  densities: 32   # for each phone
