"""A stand-in for your app. Import your own code here, and call it in `answer`."""

import re


def answer(query, version):  # It may be async.
    """`query` holds a row of queries.csv; `version` its model, params, temperature, round and seed."""
    sentences = re.split(r"(?<=\.) ", query["context"])
    quoted = sentences[: version["params"]["sentences"]]
    # Text alone will do. Add what you have of context, usage, model, steps and metrics.
    return {"answer": " ".join(quoted), "metrics": {"sentences": len(quoted)}}
