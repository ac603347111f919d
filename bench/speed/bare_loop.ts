/** The least that does the job: ask, look for the ground truth, and store nothing. */
import OpenAI from "npm:openai@7.83.0";
import type { AskJudge } from "../../lib/scorers/scorer.ts";
import { type Job, MAX_TOKENS, MODEL, PROMPTS } from "./job.ts";

const { url, concurrency, judged }: Job = JSON.parse(Deno.readTextFileSync("job.json"));
const queries = Deno.readTextFileSync("queries.jsonl").trimEnd().split("\n")
  .map((line) => JSON.parse(line));
const client = new OpenAI({ baseURL: url, maxRetries: 0 });
// promptab words the judge's requests, so that both make the same ones.
const judge = judged ? (await import("../../lib/scorers/judges/llm.ts")).llmFaithfulness : null;

async function complete(fields: object): Promise<string> {
  const defaults = { model: MODEL, temperature: 0, max_tokens: MAX_TOKENS, messages: [] };
  const { choices } = await client.chat.completions.create({ ...defaults, ...fields });
  return choices[0].message.content!;
}

const ask: AskJudge = async ({ messages, schema, maxTokens, read }) => {
  const format = { type: "json_schema", json_schema: { name: "reply", strict: true, schema } };
  return read(await complete({ messages, max_tokens: maxTokens, response_format: format }));
};

const pending = queries.values().flatMap((query) => PROMPTS.map((prompt) => ({ query, prompt })));
const scores: number[] = [];
await Promise.all(Array.from({ length: concurrency }, async () => {
  for (const { query, prompt } of pending) {
    const content = prompt.replace(/\{\{(\w+)\}\}/g, (_, column) => query[column]);
    const answer = await complete({ messages: [{ role: "user", content }] });
    const score = judge
      ? (await judge({ query, answer, context: query.context }, ask)).value
      : answer.toLowerCase().includes(query.ground_truth.toLowerCase());
    scores.push(Number(score));
  }
}));
console.log(`${scores.length} scored, ${scores.reduce((sum, score) => sum + score)} in all`);
