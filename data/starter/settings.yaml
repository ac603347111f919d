# A starter experiment. Its queries are model-written: replace them with your own.
# Paths are relative to this file, and every flag of --help is also a key here.
name: starter
queries-file: queries.csv
max-tokens: 200

# With OPENAI_API_KEY set (here in a .env file, or in the environment) the model is gpt-6-luna.
# Without it, a very small local one. For any other OpenAI-compatible server:
# model: llama3.2
# base-url: http://localhost:11434/v1

versions: # the first is the baseline
  current: { prompt: prompts/current.txt }
  new: { prompt: prompts/new.txt }

# Score anything else in your own words, and let it decide with `metric: polite`:
# scorers:
#   polite: { rubric: "Is the reply polite and free of blame?" }
