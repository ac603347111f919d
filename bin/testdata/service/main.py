from fastapi import FastAPI, Header, HTTPException
from openai import AsyncOpenAI
from pydantic import BaseModel, ConfigDict

app = FastAPI()
client = AsyncOpenAI()


class Chat(BaseModel):
    model_config = ConfigDict(extra="forbid")
    message: str


@app.post("/{instruction}/chat/")
async def chat(instruction: str, chat: Chat, x_token: str = Header()):
    if x_token != "the-service's-token":
        raise HTTPException(401)
    messages = [{"role": "user", "content": f"{instruction}. {chat.message}"}]
    reply = await client.chat.completions.create(model="gpt-4o-mini", messages=messages)
    return {"reply": {"text": reply.choices[0].message.content}, "usage": reply.usage}
