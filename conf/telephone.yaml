# A model for telephone speech. Copy this to the corpus's folder, as amtrain.yaml.

frontend:
  samprate: 8000        # wideband recordings are resampled, and the filters follow the rate

corpus:
  unknown_words: skip   # leave out an utterance with a word that the dictionary lacks
