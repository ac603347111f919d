# A starter experiment on your own service. Its queries are model-written: replace them with your own.
# Put in your own addresses, or first start the stand-in: python3 stand_in.py
name: starter
queries-file: queries.csv
metric: correctness

versions: # the first is the baseline
  current:
    url: http://127.0.0.1:8000/ask
    body: { question: "{question}", context: "{context}" } # without it, all the columns are posted
    answer-path: answer # such as choices[0].message.content
  # headers: { Authorization: "Bearer ${APP_TOKEN}" } # from the environment, or a .env file here
  # revision: "1" # reuses its answers until you change this
  new:
    url: http://127.0.0.1:8000/new/ask
    body: { question: "{question}", context: "{context}" }
