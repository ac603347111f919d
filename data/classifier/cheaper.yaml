# The tickets and their teams are model-written. It needs OPENAI_API_KEY.
name: example-cheaper
queries-file: tickets.csv
versions:
  large: { system: new.md, model: gpt-6-sol }
  small: { system: new.md, model: gpt-6-luna }
judge-model: gpt-6-sol
margin: 0.05
