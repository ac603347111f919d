from enum import Enum

from openai import OpenAI
from pydantic import BaseModel

client = OpenAI()


def answer(query, version):
    prompt = f"{version['params']['instruction']} {query['context']} {query['question']}"
    reply = client.chat.completions.create(
        model=version["model"], messages=[{"role": "user", "content": prompt}]
    )
    return {"answer": reply.choices[0].message.content, "usage": reply.usage, "model": reply.model}


class Label(Enum):
    NOT_SPAM = "not spam"


class Classified(BaseModel):
    label: Label


def classify(query):
    return {"answer": Classified(label=Label.NOT_SPAM)}
