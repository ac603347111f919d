/** A chat completions server on loopback, in a process of its own, that counts what it is asked. */
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { RunError } from "../../lib/errors.ts";
import { MODEL } from "./job.ts";

export interface Counts {
  answers: number;
  judgements: number;
  mostAtOnce: number;
  /** From a request's arrival to its reply, summed over the answers. */
  answerSeconds: number;
  answersBeforeJudging: number;
}

export interface Server extends AsyncDisposable {
  url: string;
  /** Returns the counts so far, and starts again with this delay for each call. */
  reset(delayMs?: number): Promise<Counts>;
}

export async function startServer(): Promise<Server> {
  const args = ["run", "-A", import.meta.filename!];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" })
    .spawn();
  for await (const origin of createInterface(Readable.from(child.stdout))) {
    return {
      url: `${origin}/v1`,
      reset: async (delayMs = 0) => (await fetch(`${origin}/reset?delay=${delayMs}`)).json(),
      async [Symbol.asyncDispose]() {
        await child.stdin.close();
        await child.status;
      },
    };
  }
  throw new RunError("The benchmark's server did not start.");
}

/** 150 to 600 characters of the context. No two prompts get the same, so each answer is judged. */
function answerTo(prompt: string): string {
  const hash = crc32(prompt);
  const context = prompt.slice(prompt.indexOf("Context:\n") + 9, prompt.lastIndexOf("\n\n"));
  const length = 150 + hash % 450;
  const start = (hash >>> 10) % Math.max(1, context.length - length);
  return `${context.slice(start, start + length).trim()} (source ${hash}).`;
}

function judgementOf(material: string): string {
  const score = crc32(material) % 11 / 10;
  return `{"reason": "The context supports some of the answer's statements.", "score": ${score}, "winner": "${
    score > 0.5 ? "A" : "B"
  }"}`;
}

function completion(content: string, requestChars: number): Response {
  const [input, output] = [requestChars >> 2, content.length >> 2];
  return Response.json({
    id: "chatcmpl-bench",
    object: "chat.completion",
    created: 0,
    model: MODEL,
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  });
}

async function serve(): Promise<void> {
  const none = { answers: 0, judgements: 0, mostAtOnce: 0, answerSeconds: 0 };
  let counts: Counts = { ...none, answersBeforeJudging: 0 };
  let delayMs = 0;
  let atOnce = 0;

  async function respond(request: Request): Promise<Response> {
    if (request.method === "GET") {
      const response = Response.json(counts);
      counts = { ...none, answersBeforeJudging: 0 };
      delayMs = Number(new URL(request.url).searchParams.get("delay"));
      return response;
    }
    const arrived = performance.now();
    counts.mostAtOnce = Math.max(counts.mostAtOnce, ++atOnce);
    const body = await request.text();
    const { messages, response_format: isJudge } = JSON.parse(body);
    if (isJudge && counts.judgements++ === 0) counts.answersBeforeJudging = counts.answers;
    const last = messages.at(-1).content;
    const text = typeof last === "string" ? last : last[0].text;
    const content = (isJudge ? judgementOf : answerTo)(text);
    if (delayMs > 0) await delay(delayMs);
    atOnce--;
    if (!isJudge) {
      counts.answers++;
      counts.answerSeconds += (performance.now() - arrived) / 1000;
    }
    return completion(content, body.length);
  }

  const onListen = ({ port }: Deno.NetAddr) => console.log(`http://127.0.0.1:${port}`);
  Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, respond);
  // Standard input closes when the benchmark ends, however it ends.
  await Deno.stdin.readable.pipeTo(new WritableStream());
  Deno.exit();
}

if (import.meta.main) await serve();
