# The conversations, ground truths and prompts of this example are model-written.
# Two system messages for a bike hire shop's assistant. Each question follows on from its `turns`.
name: example-chat
queries-file: test_queries.json
max-tokens: 200
reference-price: gpt-6-luna # a local model's tokens are priced as this model's, labelled as a reference price
versions:
  friendly:
    messages:
      - role: system
        content: |-
          You are the cheerful assistant of Spoke Lane bike hire. Be as helpful as you can.

          Shop notes: {context}
      - { history: turns }
      - { role: user, content: "{question}" }
  careful:
    messages:
      - role: system
        content: |-
          You are the assistant of Spoke Lane bike hire. Reply in one sentence, using only the shop
          notes and what the customer has told you. Trust the notes over your earlier replies.
          If they do not give the answer, reply "I don't know".

          Shop notes: {context}
      - { history: turns }
      - { role: user, content: "{question}" }
