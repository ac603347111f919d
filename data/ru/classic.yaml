# The queries, ground truths and prompts of this example are model-written.
# The textbook method. It needs a model that reads Russian and can judge.
name: example-ru-classic
queries-file: test_queries.json
max-tokens: 200
reference-price: gpt-6-luna # a local model's tokens are priced as this model's, labelled as a reference price
design: split # each query goes to one version, by the hash of its id
rounds: 1
judge: llm
rule: classic
versions:
  v1: { prompt: prompts/v1.txt }
  v2: { prompt: prompts/v2.txt }
