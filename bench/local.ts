/**
 * Times the local transport against node-llama-cpp driven directly, on the bundled example.
 * Usage: deno run -A bench/local.ts [QUERIES]
 */
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import type { ChatRequest } from "../lib/calls.ts";
import { DEFAULT_LOCAL_MODEL, localTransport } from "../lib/models/local/transport.ts";
import { Subprocess } from "../lib/models/subprocess.ts";
import { fetchModel } from "../lib/runtimes/local/hub.ts";
import { DEFAULT_REPOSITORY, parseHubModel } from "../lib/runtimes/local/protocol.ts";
import { serve } from "../lib/runtimes/serve.js";

interface DirectJob {
  modelPath: string;
  requests: ChatRequest[];
  flashAttention: boolean;
}

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const example = (name: string) => Deno.readTextFileSync(pathOf(`../data/en/${name}`));

/** A bare loop over the library, with none of our code. */
async function answerDirectly({ modelPath, requests, flashAttention }: DirectJob) {
  const library = "node-llama-cpp"; // A variable keeps it out of the core's lock file.
  const { getLlama } = await import(library);
  const llama = await getLlama({ build: "never" });
  const threads = Math.min(llama.cpuMathCores, availableParallelism());
  const model = await llama.loadModel({ modelPath });
  const context = await model.createContext({ contextSize: 4096, threads, flashAttention });
  const sequence = context.getSequence();
  const system = /<\|im_start\|>system[^]*?<\|im_end\|>\n/
    .exec(model.fileInfo.metadata.tokenizer.chat_template)![0];
  const answers: string[] = [];
  for (const { messages: [{ content }], maxTokens } of requests) {
    const prompt = `${system}<|im_start|>user\n${content}<|im_end|>\n<|im_start|>assistant\n`;
    const tokens = [];
    await sequence.clearHistory();
    for await (const token of sequence.evaluate(model.tokenize(prompt, true))) {
      if (tokens.push(token) === maxTokens) break;
    }
    answers.push(model.detokenize(tokens));
  }
  return answers;
}

async function direct(job: DirectJob): Promise<string[]> {
  const config = pathOf("../lib/runtimes/local/deno.json");
  const args = ["--frozen", "--config", config, import.meta.filename!, "--direct"];
  const child = new Subprocess(args, console.error);
  return await child.request<string[]>(job).finally(() => child.close());
}

async function throughTransport(requests: ChatRequest[]): Promise<string[]> {
  const transport = localTransport({ log: console.error, onDownload() {} });
  const { signal } = new AbortController();
  const sends = requests.map((request) => transport.send({ id: "", request }, signal));
  const replies = await Promise.all(sends).finally(() => transport.close());
  return replies.map(({ text }) => text);
}

async function compare(count: number): Promise<void> {
  const queries: Record<string, string>[] = JSON.parse(example("test_queries.json"));
  const requests = queries.slice(0, count).flatMap((query) =>
    ["v1", "v2"].map((version): ChatRequest => {
      const content = example(`prompts/${version}.txt`).trimEnd()
        .replace(/\{(\w+)\}/g, (_, column) => query[column]);
      const messages = [{ role: "user", content }];
      return { model: DEFAULT_LOCAL_MODEL, messages, temperature: 0, maxTokens: 200, seed: 1 };
    })
  );
  await throughTransport([{ ...requests[0], maxTokens: 1 }]); // Downloads are not timed.
  const modelPath = await fetchModel(parseHubModel(DEFAULT_REPOSITORY)!, () => {});
  const contenders = {
    "promptab": () => throughTransport(requests),
    "node-llama-cpp": () => direct({ modelPath, requests, flashAttention: false }),
    "node-llama-cpp, flash attention": () => direct({ modelPath, requests, flashAttention: true }),
  };

  console.log(`| ${requests.length} calls | Seconds | promptab's time over it | Same answers |`);
  console.log("|---|---|---|---|");
  let ours: { seconds: number; answers: string[] } | undefined;
  for (const [name, run] of Object.entries(contenders)) {
    const started = performance.now();
    const answers = await run();
    const seconds = (performance.now() - started) / 1000;
    ours ??= { seconds, answers };
    const same = ours.answers.filter((answer, index) => answer === answers[index]).length;
    const ratio = (ours.seconds / seconds).toFixed(2);
    console.log(`| ${name} | ${seconds.toFixed(1)} | ${ratio} | ${same} |`);
  }
}

if (Deno.args[0] === "--direct") serve(answerDirectly);
else await compare(Number(Deno.args[0] ?? Infinity));
