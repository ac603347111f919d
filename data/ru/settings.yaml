# The queries, ground truths and prompts of this example are model-written.
# It needs a model that reads Russian: the small default local model does not.
name: example-ru
queries-file: test_queries.json
max-tokens: 200
reference-price: gpt-6-luna # a local model's tokens are priced as this model's, labelled as a reference price
versions:
  v1: { prompt: prompts/v1.txt }
  v2: { prompt: prompts/v2.txt }
