/** The Batch and Files APIs on loopback, as OpenAI's specification gives them. Its replies are made up. */
import { completion, failure, type Seen } from "./server.ts";

const MOST_REQUESTS = 50_000;
const MOST_BYTES = 200e6;

export interface InputLine {
  custom_id: string;
  method: string;
  url: string;
  body: Seen["body"];
}

export type Step = "list" | "upload" | "file" | "create" | "retrieve" | "download" | "chat";

export interface FakeBatch {
  lines: InputLine[];
  /** As the API shows it. */
  shown: Record<string, unknown>;
}

export interface BatchScript {
  /** Text is the answer, a `Response` an error, and `null` a request that the batch never reached. */
  reply(seen: Omit<Seen, "headers">): string | Response | null;
  /** The status that a batch has when it is polled. `completed` unless given. */
  status?(batch: FakeBatch): string;
  /** An error that fails a batch's validation. */
  validate?(lines: InputLine[]): { code: string; message: string } | undefined;
  /** As Azure does, hold an uploaded file as `pending` until it has been asked after twice. */
  checksFiles?: boolean;
  /** Stands between a request and its handling, to make faults. */
  intercept?(step: Step, handle: () => Promise<Response>): Promise<Response>;
}

export interface BatchServer extends AsyncDisposable {
  url: string;
  batches: FakeBatch[];
  /** Every request that was answered, and so paid for. */
  paid: Seen["body"][];
}

export function batchServer(script: BatchScript): BatchServer {
  const files = new Map<string, string>();
  const pending = new Map<string, number>();
  const batches: FakeBatch[] = [];
  const paid: Seen["body"][] = [];

  function store(content: string): string {
    const id = `file-${files.size}`;
    files.set(id, content);
    return id;
  }

  function fileOf(id: string): object {
    return {
      id,
      object: "file",
      purpose: "batch",
      status: pending.get(id) ? "pending" : "processed",
    };
  }

  function answer(body: Seen["body"]): Response | object | null {
    const prompt = body.messages.map(({ content }: { content: string }) => content).join("\n");
    const reply = script.reply({
      body,
      path: "/v1/chat/completions",
      prompt,
      isJudge: /\bJSON\b/.test(body.messages[0].content),
    });
    if (typeof reply !== "string") return reply;
    paid.push(body);
    return completion(reply);
  }

  function validate(lines: InputLine[], endpoint: string): object | undefined {
    const distinct = (of: (line: InputLine) => unknown): number => new Set(lines.map(of)).size;
    const broken = Object.entries({
      empty_file: lines.length === 0,
      too_many_requests: lines.length > MOST_REQUESTS,
      duplicate_custom_id: distinct((line) => line.custom_id) < lines.length,
      mismatched_model: distinct((line) => line.body.model) > 1,
      invalid_url: lines.some(({ method, url }) => method !== "POST" || url !== endpoint),
    }).find(([, isBroken]) => isBroken);
    return broken
      ? { code: broken[0], message: "The file is not valid." }
      : script.validate?.(lines);
  }

  async function finish({ lines, shown }: FakeBatch): Promise<void> {
    const [output, errors]: string[][] = [[], []];
    // Results come in no particular order.
    for (const { custom_id, body } of lines.toReversed()) {
      const reply = answer(body);
      const response = reply instanceof Response
        ? { status_code: reply.status, body: await reply.json() }
        : reply && { status_code: 200, body: reply };
      const error = reply ? null : { code: `batch_${shown.status}`, message: "It was not run." };
      const file = response?.status_code === 200 ? output : errors;
      file.push(
        JSON.stringify({ id: `batch_req_${custom_id}`, custom_id, response, error }) + "\n",
      );
    }
    shown.output_file_id = output.length > 0 ? store(output.join("")) : null;
    shown.error_file_id = errors.length > 0 ? store(errors.join("")) : null;
    shown.request_counts = { total: lines.length, completed: output.length, failed: errors.length };
  }

  const handlers: Record<Step, (request: Request, id: string) => Promise<object | Response>> = {
    async upload(request) {
      const form = await request.formData();
      const file = form.get("file") as File;
      if (
        form.get("purpose") !== "batch" || !file.name.endsWith(".jsonl") || file.size > MOST_BYTES
      ) {
        return failure(400, { message: "Invalid file for the Batch API." });
      }
      const id = store(await file.text());
      if (script.checksFiles) pending.set(id, 2);
      return fileOf(id);
    },
    file(_, id) {
      pending.set(id, Math.max(0, (pending.get(id) ?? 0) - 1));
      return Promise.resolve(fileOf(id));
    },
    async create(request) {
      const given = await request.json();
      if (given.completion_window !== "24h" || !files.has(given.input_file_id)) {
        return failure(400, { message: "Invalid batch." });
      }
      if (pending.get(given.input_file_id)) {
        return failure(400, { message: "The file is pending." });
      }
      const lines = files.get(given.input_file_id)!.trimEnd().split("\n").map((l) => JSON.parse(l));
      const shown = {
        ...given,
        id: `batch_${batches.length}`,
        object: "batch",
        status: "validating",
      };
      batches.push({ lines, shown });
      return shown;
    },
    async retrieve(_, id) {
      const batch = batches.find(({ shown }) => shown.id === id);
      if (!batch) return failure(404, { message: "No such batch." });
      const { shown, lines } = batch;
      if (shown.status === "validating") {
        const error = validate(lines, shown.endpoint as string);
        shown.status = error ? "failed" : "in_progress";
        if (error) shown.errors = { object: "list", data: [error] };
      }
      if (shown.status === "in_progress") {
        shown.status = script.status?.(batch) ?? "completed";
        if (shown.status !== "in_progress") await finish(batch);
      }
      return shown;
    },
    // One batch a page, so that a client must follow the pages.
    list(request) {
      const all = batches.map(({ shown }) => shown).toReversed();
      const after = new URL(request.url).searchParams.get("after");
      const at = all.findIndex(({ id }) => id === after) + 1;
      const page = { object: "list", data: all.slice(at, at + 1), has_more: at + 1 < all.length };
      return Promise.resolve(page);
    },
    download: (_, id) => Promise.resolve(new Response(files.get(id))),
    chat: async (request) => answer(await request.json())!,
  };
  const steps: Record<string, Step> = {
    "GET batches": "list",
    "POST batches": "create",
    "GET batches/ID": "retrieve",
    "POST files": "upload",
    "GET files/ID": "file",
    "GET files/ID/content": "download",
    "POST chat/completions": "chat",
  };

  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal };
  const server = Deno.serve(options, (request) => {
    const path = new URL(request.url).pathname.replace("/v1/", "");
    const [id] = /(batch_|file-)\d+/.exec(path) ?? ["ID"];
    const step = steps[`${request.method} ${path.replace(id, "ID")}`];
    if (!step) return failure(404, { message: "Unknown path." });
    async function handle(): Promise<Response> {
      const result = await handlers[step](request, id);
      return result instanceof Response ? result : Response.json(result);
    }
    return script.intercept?.(step, handle) ?? handle();
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/v1`,
    batches,
    paid,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
