# What all the notebooks test. With nothing filled in, it is the bundled example.
# Paths start from this folder. Keys go in .env at the project's root, never here.

# Your own queries and prompts. A prompt is a file, or text in quotes.
# queriesFile: ../my/queries.csv
# promptV1: ../my/current.txt
# promptV2: "Answer in one sentence.\n\n{context}\n\n{question}"

# Or two system prompts, and what makes an answer better.
# systemV1: ../my/current.md
# systemV2: ../my/new.md
# criterion: Which reply solves the problem better?

# Or a settings file of your own, such as `deno task ab init my` writes.
# settingsFile: ../my/settings.yaml

# Any other setting of docs/reference.md.
# model: llama3.2
# baseUrl: http://localhost:11434/v1
