# A project that names its parts. Paths are taken from this file's folder.
# Use it with: amtrain train example.yaml -o out
# docs/settings.md lists every key.

corpus:
  fileids: lists/recordings.txt       # one name a line, without folder or ending
  transcripts: lists/transcripts.txt  # the same lines, in the same order
  dictionary: lexicon.txt
  audio: recordings
  audio_extension: wav

model:
  senones: 150      # leave both out to have them chosen by the amount of speech
  densities: 4
  states: 3

train:
  max_passes: 6
