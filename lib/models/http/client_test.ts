import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { Environment } from "../../environment.ts";
import { completion, failure, fakeServer } from "../../testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxQueries, Workspace } from "../../testing/workspace.ts";
import { Client } from "./client.ts";

const working = ({ prompt, isJudge }) =>
  isJudge
    ? JSON.stringify({ reason: "So.", score: +!prompt.includes("brass") })
    : boxAnswer(prompt);

/** OpenAI once gpt-4o-mini is shut down. Its successor thinks for 1,500 tokens unless told not to. */
function openAi(seen) {
  const { body, headers } = seen;
  const refuse = (param, message) => failure(400, { message, param, code: "unsupported_value" });
  if (headers.get("authorization") !== "Bearer sk-test-123") {
    return failure(401, { message: "Incorrect API key provided.", code: "invalid_api_key" });
  }
  if (body.model !== "gpt-6-luna") {
    return failure(404, { message: "The model does not exist.", code: "model_not_found" });
  }
  if ("max_tokens" in body) return refuse("max_tokens", "Use 'max_completion_tokens' instead.");
  if (body.reasoning_effort !== "none") {
    if ((body.temperature ?? 1) !== 1) return refuse("temperature", "Only the default (1) is.");
    if (body.max_completion_tokens < 1500) {
      return failure(400, { message: "max_tokens or model output limit was reached" });
    }
  }
  return completion(working(seen), { model: "gpt-6-luna-2026-09-22", service_tier: "default" });
}

const WITH_KEY = (server) => `OPENAI_API_KEY=sk-test-123\nOPENAI_BASE_URL=${server.url}\n`;

/** The README's command, with a `.env` file. The tests' own environment would win over that file. */
async function command(workspace, dotEnv, flags = []) {
  workspace.write(".env", dotEnv);
  workspace.write("old.txt", BOX_PROMPTS.promptV1);
  workspace.write("new.txt", BOX_PROMPTS.promptV2);
  const rows = boxQueries(30).map((query) => Object.values(query).join());
  workspace.write("queries.csv", ["id,question,context,ground_truth", ...rows].join("\n"));
  const files = [
    "--queries-file",
    "queries.csv",
    "--prompt-v1",
    "old.txt",
    "--prompt-v2",
    "new.txt",
  ];
  const unset = ["-u", "OPENAI_API_KEY", "-u", "OPENAI_BASE_URL"];
  const cli = [Deno.execPath(), "run", "-A", "--quiet", import.meta.resolve("../../cli.ts")];
  const { code, stdout, stderr } = await new Deno.Command("env", {
    args: [...unset, ...cli, ...files, ...flags],
    cwd: workspace.folder,
  }).output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

Deno.test("with a key and nothing else, the README's command reaches a fully scored verdict", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(openAi);
  const { code, stdout, stderr } = await command(workspace, WITH_KEY(server), ["--json"]);
  assert.equal(code, 0, stderr);
  const { winner, versions } = JSON.parse(stdout);
  assert.deepEqual([winner, versions.v1.unscored, versions.v2.unscored], ["v2", 0, 0]);
  assert.ok(versions.v2.cost > 0);
  assert.ok(server.requests.some(({ isJudge }) => isJudge));
  assert.ok(server.requests.every(({ body }) => body.temperature === 0));
});

Deno.test("a temperature refused to a thinking judge is still sent for the answers", async () => {
  using workspace = new Workspace({
    "ab.yaml": { model: "gpt-6-luna", params: { reasoning_effort: "none" }, rounds: 1 },
  });
  await using server = fakeServer(openAi);
  const { stdout, stderr } = await command(workspace, WITH_KEY(server), ["ab.yaml", "--json"]);
  assert.equal(JSON.parse(stdout).versions.v2.unscored, 0, stderr);
  assert.ok(server.requests.every(({ body, isJudge }) => isJudge || body.temperature === 0));
  assert.ok(server.requests.some(({ body }) => !("temperature" in body)));
});

Deno.test("the account's other variables come from .env too, and its key reaches no file", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(({ headers, isJudge }) => {
    const echo = `You sent ${headers.get("authorization")}.`;
    return completion(isJudge ? JSON.stringify({ reason: echo, score: 1 }) : echo, { model: echo });
  });
  const more = "OPENAI_ORG_ID=org-1\nOPENAI_PROJECT_ID=proj-1\nOPENAI_CUSTOM_HEADERS='X-Team: a:b'";
  const flags = ["--out", "out", "--rounds", "1", "--verbose"];
  const { stdout, stderr } = await command(workspace, WITH_KEY(server) + more, flags);
  const sent = (name) => server.requests[0].headers.get(name);
  assert.deepEqual(["openai-organization", "openai-project", "x-team"].map(sent), [
    "org-1",
    "proj-1",
    "a:b",
  ]);
  const files = readdirSync(workspace.path("out"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map(({ parentPath, name }) =>
      Deno.readTextFileSync(`${parentPath}/${name}`)
    );
  assert.match(workspace.read("out/raw_results.csv"), /You sent Bearer \[key\]/);
  assert.ok(![stdout, stderr, ...files].some((text) => text.includes("sk-test-123")));
});

Deno.test("a chat request keeps the query of its address, and has no key where none is set", async () => {
  let seen;
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { pathname, search } = new URL(request.url);
    seen = [pathname + search, request.headers.get("authorization")];
    return Response.json(completion("Yes."));
  });
  const url = `http://127.0.0.1:${server.addr.port}/v1?api-version=2`;
  await new Client({ url }, 60, new Environment()).sdk.complete(
    "/chat/completions",
    {},
    AbortSignal.timeout(60_000),
  );
  assert.deepEqual(seen, ["/v1/chat/completions?api-version=2", null]);
});

Deno.test("a key that is a plain word is left in an answer", async () => {
  using workspace = new Workspace();
  await using server = fakeServer(() => "Not anything.");
  const dotEnv = WITH_KEY(server).replace("sk-test-123", "anything");
  await command(workspace, dotEnv, ["--out", "out", "--judge", "lexical"]);
  assert.match(workspace.read("out/raw_results.csv"), /Not anything\./);
});
