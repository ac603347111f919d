# The messages, labels and prompts of this example are model-written.
# Is a thinking step worth its tokens? It needs a model that reads Chinese: the small default local
# model does not.
name: example-zh
queries-file: test_queries.json
match: exact # of an answer that ends with the line `答案：<label>`, only that label is compared
max-tokens: 400 # room to think: an answer that is cut off loses its label
reference-price: gpt-6-luna # a local model's tokens are priced as this model's, labelled as a reference price
versions:
  rules: { prompt: prompts/rules.txt }
  thinking: { prompt: prompts/thinking.txt }
