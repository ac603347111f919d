from openai import OpenAI

client = OpenAI()


def answer(query, version):
    prompt = f"{version['params']['instruction']} {query['context']} {query['question']}"
    reply = client.chat.completions.create(
        model=version["model"], messages=[{"role": "user", "content": prompt}]
    )
    return {"answer": reply.choices[0].message.content, "usage": reply.usage, "model": reply.model}
