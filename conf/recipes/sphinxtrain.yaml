# SphinxTrain's default schedule, search space and front end, for comparison on equal work.
corpus:
  cut_zeros: no
  speed_change: none
frontend:
  nfilt: 25
  lowerf: 130
  upperf: 6800
  remove_noise: yes
model:
  senones: 200
  densities: 8
search:
  all_pronunciations: no
  optional_silence: no
  beam: 1e-90
  retry_beam: none
  backward_beam: 1e-10
  min_posterior: 1e-5
train:
  min_passes: 1
  max_passes: 10
  convergence: 0.1
  quiet_share: 0
  variance_smoothing: 0
  frames_per_density: 1
trees:
  min_frames: 10
  one_phone_words: no
stages:
  - monophones
  - untied
  - trees
  - mixtures
