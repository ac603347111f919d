# A starter experiment on your own app. Its queries are model-written: replace them with your own.
# Paths are relative to this file, and every flag of --help is also a key here.
name: starter
queries-file: queries.csv
metric: correctness

versions: # the first is the baseline; each may also have a model and a temperature
  current: { function: ./adapter.py:answer, params: { sentences: 1 } }
  new: { function: ./adapter.py:answer, params: { sentences: 2 } }
