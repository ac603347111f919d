# A starter experiment. Its tickets are model-written: replace them with your own.
# Paths are relative to this file, and every flag of --help --all is also a key here.
name: starter
queries-file: tickets.csv
max-tokens: 300

# With OPENAI_API_KEY set (here in a .env file, or in the environment) the model is gpt-6-luna.
# Without it, a very small local one answers, and you choose the better replies yourself.
# For any other OpenAI-compatible server:
# model: llama3.2
# base-url: http://localhost:11434/v1

versions: # the first is the baseline
  current: { system: prompts/current.md }
  new: { system: prompts/new.md }

# The judge sees each ticket and both replies, but never the prompts. So say what the task is.
criterion: Which support reply solves the customer's problem better, without inventing facts?

# What must not get worse, in your own words:
# scorers:
#   polite: { rubric: "Is the reply polite and free of blame?" }
