/** Three small apps on real libraries, which the installed command tests as they are. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { hashOf } from "../../lib/hash.ts";
import { cachePath } from "../../lib/runtimes/local/protocol.ts";
import { completion, fakeServer } from "../../lib/testing/server.ts";
import { boxAnswer, boxQueries, exitOf, Workspace } from "../../lib/testing/workspace.ts";

const testdata = (name) => join(import.meta.dirname, name);

/** Installs them once, in the cache folder, for all runs of the tests. */
export function libraries() {
  const manifests = ["requirements.txt", "node/package.json"].map(testdata);
  const python = execFileSync("python3", ["-c", "import sys; print(sys.executable, sys.version)"]);
  const key = hashOf(`${python}`, manifests.map((path) => readFileSync(path, "utf8")));
  const cwd = cachePath(Deno.env, "test-libraries", key);
  if (existsSync(join(cwd, "done"))) return cwd;
  mkdirSync(cwd, { recursive: true });
  copyFileSync(manifests[1], join(cwd, "package.json"));
  execFileSync("npm", ["install", "--prefer-offline", "--no-audit", "--ignore-scripts"], { cwd });
  execFileSync("python3", ["-m", "venv", ".venv"], { cwd });
  execFileSync(join(cwd, ".venv/bin/pip"), ["install", "--quiet", "-r", manifests[0]], { cwd });
  Deno.writeTextFileSync(join(cwd, "done"), "");
  return cwd;
}

/** A model that uses a tool when it is told to read and has one, and then says what it gave. */
function reply({ body: { model, messages, tools }, prompt }) {
  if (messages.at(-1).role === "tool") return completion(messages.at(-1).content, { model });
  if (!tools || !prompt.startsWith("Read.")) return completion(boxAnswer(prompt), { model });
  const called = { name: "countNails", arguments: `{"box": ${/box (\d+)/.exec(prompt)[1]}}` };
  const message = {
    role: "assistant",
    tool_calls: [{ id: "1", type: "function", function: called }],
  };
  return completion(null, { model }, { message, finish_reason: "tool_calls" });
}

const versionsOf = (target) => ({
  guess: { function: target, model: "gpt-4o", params: { instruction: "Guess." } },
  read: { function: target, model: "gpt-4o-mini", params: { instruction: "Read." } },
});

export async function tryRealApps(t, promptab, path) {
  const installed = libraries();
  await using server = fakeServer(reply);
  const env = { PATH: path, VIRTUAL_ENV: "", OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "key" };

  function project(name, packages) {
    const work = new Workspace();
    cpSync(testdata(name), work.folder, { recursive: true });
    symlinkSync(join(installed, packages), work.path(packages));
    return work;
  }
  async function verdictOn(work, versions, columns = {}) {
    work.write("boxes.json", boxQueries(24).map((query) => ({ ...query, ...columns })));
    work.write("ab.yaml", {
      "queries-file": "boxes.json",
      judge: "reference",
      match: "offline",
      rounds: 1,
      versions,
    });
    const args = ["ab.yaml", "--json", "--out", "out"];
    const options = { args, cwd: work.folder, env, stdout: "piped", stderr: "piped" };
    const { code, stdout, stderr } = await exitOf(new Deno.Command(promptab, options).spawn());
    assert.equal(code, 0, stderr);
    const verdict = JSON.parse(stdout);
    assert.equal(verdict.winner, "read", stderr);
    return verdict;
  }
  const assertCost = (actual, expected) =>
    assert.ok(Math.abs(actual / expected - 1) < 1e-9, `${actual}`);

  await t.step("tests Python with the openai package, in a virtualenv", async () => {
    using work = project("python", ".venv");
    const { versions, models } = await verdictOn(work, versionsOf("./app.py:answer"));
    assert.deepEqual(models, { guess: "gpt-4o", read: "gpt-4o-mini" });
    assertCost(versions.guess.cost, 24 * (100 * 2.5 + 10 * 10) / 1e6);
  });

  await t.step("takes a pydantic model as its own JSON", async () => {
    using work = project("python", ".venv");
    const read = { function: "./app.py:classify" };
    const guess = { prompt: "Guess. {question}", model: "gpt-4o" };
    await verdictOn(work, { guess, read }, { ground_truth: '{"label": "not spam"}' });
  });

  await t.step("tests Node with the ai package, a tool and a path alias", async () => {
    using work = project("node", "node_modules");
    const columns = { expected_tools: "countNails" };
    const { versions } = await verdictOn(work, versionsOf("./src/agent.ts"), columns);
    assertCost(versions.read.cost, 24 * 2 * (100 * 0.15 + 10 * 0.6) / 1e6);
    const rows = work.read("out/results_with_metrics.csv");
    assert.equal(rows.match(/did not call countNails/g).length, 24);
    assert.match(rows, /tool-result.*Box 3 holds 103 nails/);
    assert.doesNotMatch(rows, /Read\./, "the steps do not give away the prompt");
  });

  await t.step("tests a FastAPI service", async () => {
    using work = project("service", ".venv");
    await using uvicorn = new Deno.Command(work.path(".venv/bin/python"), {
      args: ["-m", "uvicorn", "main:app", "--port", "0", "--no-access-log"],
      ...{ cwd: work.folder, env, stderr: "piped" },
    }).spawn();
    let [said, address] = [""];
    const log = uvicorn.stderr.pipeThrough(new TextDecoderStream());
    for await (const text of log.values({ preventCancel: true })) {
      if ((address = /(http:\S+) /.exec(said += text)?.[1])) break;
    }
    assert.ok(address, said);
    work.write(".env", `APP_TOKEN="the-service's-token"`);
    const at = (instruction) => ({
      url: `${address}/${instruction}/chat`,
      headers: { "X-Token": "${APP_TOKEN}" },
      body: { message: "{context} {question}" },
      "answer-path": "reply.text",
    });
    await verdictOn(work, { guess: at("Guess"), read: at("Read") });
  });
}
