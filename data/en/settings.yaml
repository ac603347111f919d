# The queries, ground truths and prompts of this example are model-written.
# Does holding the model to the context make its answers more faithful?
name: example
queries-file: test_queries.json
max-tokens: 200
reference-price: gpt-6-luna # a local model's tokens are priced as this model's, labelled as a reference price
versions:
  v1: { prompt: prompts/v1.txt }
  v2: { prompt: prompts/v2.txt }
