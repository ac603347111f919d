import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { prep } from "../mod.ts";
import { failure, fakeServer } from "../testing/server.ts";
import { BOX_PROMPTS, boxQueries, Workspace } from "../testing/workspace.ts";
import { checkServersSeeDifference } from "./choose_models.ts";

const keysSeenBy = (
  server,
) => [...new Set(server.requests.map(({ headers }) => headers.get("authorization")))];

Deno.test("each key goes only to its own server, and reaches no file and no log", async () => {
  await using main = fakeServer(({ prompt, headers }) =>
    prompt.includes("box 0?")
      ? failure(400, { message: `You sent ${headers.get("authorization")}` })
      : "Main."
  );
  await using other = fakeServer(() => "Other.");
  await using judging = fakeServer(() => "1");
  using workspace = new Workspace({
    ".env": "JUDGE_KEY=secret-of-the-judge",
    "q.json": boxQueries(2),
    "s.yaml": {
      "queries-file": "q.json",
      "base-url": main.url,
      "judge-base-url": judging.url,
      "judge-api-key-env": "JUDGE_KEY",
      versions: { a: { prompt: "{question}" }, b: { prompt: "{question}", "base-url": other.url } },
    },
  });
  const { stdout, stderr } = await workspace.ab(["s.yaml", "--out", "out", "--verbose"], {
    OPENAI_API_KEY: "secret-of-the-main",
    OPENAI_ORG_ID: "org-1",
    OPENAI_CUSTOM_HEADERS: "X-Token: secret-header",
  });
  assert.deepEqual(keysSeenBy(main), ["Bearer secret-of-the-main"]);
  assert.deepEqual(keysSeenBy(other), [null]);
  assert.deepEqual(keysSeenBy(judging), ["Bearer secret-of-the-judge"]);
  for (const { headers } of [...other.requests, ...judging.requests]) {
    assert.ok(!headers.has("x-token") && !headers.has("openai-organization"));
  }
  const files = readdirSync(workspace.path("out"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => Deno.readTextFileSync(`${parentPath}/${name}`));
  assert.match(stderr, /You sent Bearer \[key\]/);
  for (const text of [stdout, stderr, ...files]) assert.doesNotMatch(text, /secret-/);
});

Deno.test("a key that was given for OPENAI_BASE_URL is not sent to another server", async () => {
  await using given = fakeServer(() => "A.");
  await using another = fakeServer(() => "B.");
  using workspace = new Workspace({ "q.json": boxQueries(1) });
  const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: given.url };
  await workspace.ab(["run", "--queries-file", "q.json"], env);
  await workspace.ab(["run", "--queries-file", "q.json", "--base-url", another.url], env);
  assert.deepEqual(keysSeenBy(given), ["Bearer key"]);
  assert.deepEqual(keysSeenBy(another), [null]);
  assert.equal(given.requests[0].body.model, "gpt-6-luna");
});

Deno.test("with no key and no server, the small local model is chosen, and the user is told", async () => {
  using workspace = new Workspace();
  const experiment = await prep({
    ...BOX_PROMPTS,
    queries: boxQueries(1),
    out: workspace.path("out"),
  });
  assert.equal(experiment.versions[0].model.name, "HuggingFaceTB/SmolLM2-135M-Instruct");
  assert.deepEqual([experiment.rounds, experiment.scoring.judge], [1, "lexical"]);
  assert.match(Deno.inspect(experiment), /very small local model[^]*OPENAI_API_KEY/);
});

Deno.test("a run that had a key can be analysed where there is none", async () => {
  await using server = fakeServer(({ isJudge }) => isJudge ? "1" : "Nails.");
  using workspace = new Workspace({ "q.json": boxQueries(2) });
  await workspace.ab(["--queries-file", "q.json", "--out", "out"], {
    OPENAI_API_KEY: "key",
    OPENAI_BASE_URL: server.url,
  });
  const verdict = workspace.read("out/verdict.json");
  assert.equal((await workspace.ab(["analyze", "--out", "out", "--json"])).stdout, verdict);
});

Deno.test("a model that promptab chooses does not think, and one that is named is left alone", async () => {
  await using server = fakeServer(({ isJudge }) => isJudge ? "1" : "Nails.");
  using workspace = new Workspace({
    "q.json": boxQueries(1),
    "named.yaml": { model: "gpt-6-luna", "judge-params": { reasoning_effort: "low" } },
  });
  const effortsOf = async (args) => {
    const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: server.url };
    const flags = ["--queries-file", "q.json", "--rounds", "1", "--match", "offline"];
    await workspace.ab([...args, ...flags], env);
    return server.requests.splice(0).map(({ body }) => body.reasoning_effort);
  };
  assert.deepEqual(await effortsOf([]), ["none", "none", "none"]);
  assert.deepEqual(await effortsOf(["named.yaml"]), [undefined, undefined, "low"]);
});

Deno.test("a key that is plainly OpenAI's goes to another server only when it is sent there", async () => {
  await using server = fakeServer(() => "A.");
  using workspace = new Workspace({ "q.json": boxQueries(1) });
  const sent = async (key, flags, env = {}) => {
    const run = ["run", "--queries-file", "q.json", "--base-url", server.url, "--fresh"];
    await workspace.ab([...run, ...flags], { OPENAI_API_KEY: key, ...env });
    return server.requests.splice(0)[0].headers.get("authorization");
  };
  const key = "sk-proj-made-up";
  assert.equal(await sent(key, []), null);
  assert.equal(await sent("sk-madeT3BlbkFJup", []), null);
  assert.equal(await sent(key, ["--api-key-env", "OPENAI_API_KEY"]), `Bearer ${key}`);
  assert.equal(await sent(key, [], { OPENAI_BASE_URL: server.url }), `Bearer ${key}`);
  assert.equal(await sent("sk-or-v1-made-up", []), "Bearer sk-or-v1-made-up");
});

Deno.test("versions that differ only in what their server ignores are refused", () => {
  const check = (url, name, ...changes) => () =>
    checkServersSeeDifference(changes.map((change, index) => ({
      name: `v${index + 1}`,
      model: { name, identity: name, endpoint: { url } },
      messages: [{ role: "user", content: "{question}" }],
      temperature: 0,
      maxTokens: 9,
      ...change,
    })));
  const claude = (...changes) => check("https://api.anthropic.com/v1", "claude", ...changes);
  const deepSeek = (...changes) => check("https://api.deepseek.com", "deepseek-flash", ...changes);
  const gemini = (model) =>
    check("https://generativelanguage.googleapis.com/v1beta/openai", model, {}, { temperature: 1 });
  const effort = (level) => ({ params: { reasoning_effort: level } });

  assert.throws(
    claude({ maxTokens: 5 }, effort("low"), effort("high")),
    /v2 and v3 differ only in reasoning_effort, and api.anthropic.com ignores/,
  );
  assert.throws(claude({ temperature: 1 }, { temperature: 1.5 }), /only in temperature/);
  assert.throws(deepSeek({}, { temperature: 1 }), /only in temperature/);
  assert.throws(gemini("gemini-3.6-flash"), /only in temperature/);
  for (
    const differs of [
      claude({}, {}),
      claude({}, { temperature: 1.5 }),
      claude({}, { ...effort("low"), messages: [] }),
      deepSeek(effort("none"), { ...effort("none"), temperature: 1 }),
      gemini("gemini-2.5-flash"),
      check("http://localhost:8000/v1", "deepseek-v3", {}, { temperature: 1 }),
      check("https://api.openai.com/v1", "gpt-6-luna", effort("low"), effort("high")),
    ]
  ) assert.doesNotThrow(differs);
});
