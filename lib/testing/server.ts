/** An OpenAI-compatible server on loopback, for tests and benchmarks. Its replies are made up. */

/** One request, as the server saw it. */
export interface Seen {
  // deno-lint-ignore no-explicit-any
  body: any;
  path: string;
  /** All its messages' texts, joined. */
  prompt: string;
  headers: Headers;
  /** Whether it asks for a judge's JSON. */
  isJudge: boolean;
}

/** Text is the answer; an object is the whole body. */
type Scripted = string | object | Response;

export interface FakeServer extends AsyncDisposable {
  url: string;
  requests: Seen[];
}

export function completion(
  content: string | null,
  fields: object = {},
  choice: object = {},
): object {
  return {
    choices: [{ message: { role: "assistant", content }, finish_reason: "stop", ...choice }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    ...fields,
  };
}

export function failure(status: number, error: object, headers: HeadersInit = {}): Response {
  return Response.json({ error }, { status, headers });
}

export function fakeServer(reply: (seen: Seen) => Scripted | Promise<Scripted>): FakeServer {
  const requests: Seen[] = [];
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal };
  const server = Deno.serve(options, async (request) => {
    const { headers } = request;
    // A client that was killed leaves half a request.
    const body = await request.json().catch(() => null);
    if (!body) return new Response(null, { status: 400 });
    const texts = (body.messages ?? body.input).map(({ content }: { content: unknown }) =>
      Array.isArray(content) ? content.map((part) => part.text).join("") : content
    );
    const path = new URL(request.url).pathname;
    const isJudge = /\bJSON\b/.test(texts[0]);
    const seen = { body, path, prompt: texts.join("\n"), headers, isJudge };
    requests.push(seen);
    const scripted = await reply(seen);
    if (scripted instanceof Response) return scripted;
    return Response.json(typeof scripted === "string" ? completion(scripted) : scripted);
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/v1`,
    requests,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
