/** Runs the workflow's own steps, with stand-ins for GitHub's actions, for `gh` and for `npm`. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import Papa from "npm:papaparse@5.7.2";
import { parse } from "npm:yaml@2.9.1";
import { findProgram, needs } from "../lib/testing/programs.ts";
import { failure, fakeServer } from "../lib/testing/server.ts";
import { exitOf, Workspace } from "../lib/testing/workspace.ts";

const WORKFLOW = `${import.meta.dirname}/workflow.yml`;
const workflow = parse(Deno.readTextFileSync(WORKFLOW));

/** It keeps the pull request's comments in a file, and takes only the calls that `gh api` would. */
const GH = `#!/bin/bash -eu
change() { jq --rawfile body "\${6#body=@}" "$1" "$COMMENTS" > "$COMMENTS.new"; mv "$COMMENTS.new" "$COMMENTS"; }
case "$1 $2 $3 $4" in
  "api repos/shop/bot/issues/7/comments --paginate --jq") jq "$5" "$COMMENTS" ;;
  "api repos/shop/bot/issues/7/comments -X POST")
    change '. + [{id: length, user: {login: "github-actions[bot]"}, body: $body}]' "\${@:2}" ;;
  "api repos/shop/bot/issues/comments/"*" -X PATCH") change ".[\${2##*/}].body = \\$body" "\${@:2}" ;;
  *) exit 1 ;;
esac`;
const OTHER_COMMENT = { id: 0, user: { login: "github-actions[bot]" }, body: "Coverage: 90%" };

class PullRequest extends Workspace {
  #runs = 0;
  #caches = [];

  constructor(readonly server) {
    const cli = import.meta.resolve("../lib/cli.ts");
    super({
      "repo/prompts/current.md": "Be helpful.",
      "repo/tickets.csv": ["ticket", ...Array(30).keys().map((n) => `Order ${n} is late`)].join(
        "\n",
      ),
      "comments.json": [OTHER_COMMENT],
      "bin/gh": GH,
      "bin/npm": "#!/bin/sh",
      "bin/promptab": `#!/bin/sh\nexec "${Deno.execPath()}" run -A --quiet "${cli}" "$@"`,
    });
    for (const name of ["gh", "npm", "promptab"]) Deno.chmodSync(this.path(`bin/${name}`), 0o755);
    this.git("init", "-b", "main");
    this.git("add", ".");
    this.git("commit", "-m", "Base");
    this.git("switch", "-c", "edit");
  }

  git(...args) {
    const author = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    execFileSync("git", [...author, ...args], { cwd: this.path("repo"), stdio: "pipe" });
  }

  /** Commits the files, and runs the job on the merge, in a new folder as a new runner would. */
  async push(files, key = "sk-test-123") {
    for (const [name, text] of Object.entries(files)) this.write(`repo/${name}`, text);
    this.git("add", ".");
    this.git("commit", "-m", "Edit");
    this.git("switch", "-C", "merge", "main");
    this.git("merge", "--no-ff", "edit", "-m", "Merge");
    this.git("switch", "edit");

    const folder = this.path(`run-${++this.#runs}`);
    Deno.mkdirSync(folder);
    const context = {
      github: { event: { number: 7 }, repository: "shop/bot", run_id: this.#runs, run_attempt: 1 },
      secrets: { OPENAI_API_KEY: key },
      vars: {},
      steps: {},
    };
    const job = { passed: true, log: "" };
    for (const step of workflow.jobs.compare.steps) {
      const env = { ...workflow.env, ...filled(step.env, context) };
      const runs = step.if ? fill(step.if, { ...context, env }) === "true" : job.passed;
      const state = context.steps[step.id] = { outcome: runs ? "success" : "skipped", outputs: {} };
      if (!runs) continue;
      if (step.uses) {
        state.outputs = this.#use(step.uses, filled(step.with, { ...context, env }), folder) ?? {};
        continue;
      }
      const { code, stdout, stderr } = await this.#run(step.run, env, folder);
      job.log += stdout + stderr;
      if (code !== 0) [state.outcome, job.passed] = ["failure", false];
    }
    const requests = this.server.requests.splice(0);
    return { ...job, requests, folder, comments: JSON.parse(this.read("comments.json")) };
  }

  #use(action, options, folder) {
    const path = `${folder}/${options.path}`;
    if (action.startsWith("actions/checkout@")) {
      const source = `file://${this.path("repo")}`;
      this.git("clone", "-b", "merge", `--depth=${options["fetch-depth"]}`, source, folder);
    } else if (action.startsWith("actions/cache/save@")) {
      this.#caches.push(options.key);
      cpSync(path, this.path(options.key), { recursive: true });
    } else if (action.startsWith("actions/cache/restore@")) {
      const key = this.#caches.findLast((key) => key.startsWith(options["restore-keys"]));
      if (key) cpSync(this.path(key), path, { recursive: true });
    } else {
      assert.match(action, /^actions\/upload-artifact@/);
      if (existsSync(path)) return { "artifact-url": `https://example.com/page-${this.#runs}` };
    }
  }

  #run(script, env, cwd) {
    const runner = {
      PATH: `${this.path("bin")}:${Deno.env.get("PATH")}`,
      RUNNER_TEMP: this.folder,
      COMMENTS: this.path("comments.json"),
      OPENAI_BASE_URL: this.server.url,
    };
    const options = { cwd, env: { ...runner, ...env }, stdout: "piped", stderr: "piped" };
    return exitOf(new Deno.Command("bash", { args: ["-e", "-c", script], ...options }).spawn());
  }
}

/** The workflow's expressions are JavaScript too, but for the hyphens in names. */
function fill(text, context) {
  const scope = { ...context, always: () => true, cancelled: () => false };
  return String(text).replace(/\$\{\{(.*?)\}\}/g, (_, expression) => {
    const code = `return ${expression.replace(/\.(\w+-\w+)/, '["$1"]')}`;
    return new Function(...Object.keys(scope), code)(...Object.values(scope)) ?? "";
  });
}

const filled = (fields = {}, context) =>
  Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, fill(text, context)]));

/** Each reply repeats its system prompt, and the judge holds only a rude one against it. */
function model({ body, prompt, isJudge }) {
  if (prompt.includes("Be costly")) return failure(429, { type: "insufficient_quota" });
  if (!isJudge) return `${body.messages[0].content} ${body.messages.at(-1).content}`;
  const rude = prompt.indexOf("Be rude");
  const winner = rude < 0 ? "tie" : rude < prompt.indexOf("Be helpful") ? "B" : "A";
  return JSON.stringify({ reason: "So.", winner });
}

const systemPrompts = (requests) =>
  [
    ...new Set(
      requests.filter(({ isJudge }) => !isJudge).map(({ body }) => body.messages[0].content),
    ),
  ].sort();

Deno.test(
  "each push pays only for its new prompt, and updates one comment",
  needs(findProgram("jq")),
  async () => {
    await using server = fakeServer(model);
    using pull = new PullRequest(server);
    const first = await pull.push({ "prompts/current.md": "Be rude." });
    assert.equal(first.passed, false, first.log);
    assert.deepEqual(systemPrompts(first.requests), ["Be helpful.", "Be rude."]);
    assert.match(first.comments[1].body, /v1[^]*page-1/);

    const second = await pull.push({ "prompts/current.md": "Be kind." });
    assert.equal(second.passed, true, second.log);
    assert.deepEqual(systemPrompts(second.requests), ["Be kind."]);
    assert.deepEqual([second.comments.length, second.comments[0]], [2, OTHER_COMMENT]);
    assert.match(second.comments[1].body, /page-2/);

    const stopped = await pull.push({ "prompts/current.md": "Be costly." });
    assert.equal(stopped.passed, false);
    assert.match(stopped.comments[1].body, /^<!-- promptab -->\npromptab reached no verdict.*\n$/);
  },
);

Deno.test(
  "labels that were made at home and committed decide",
  needs(findProgram("jq")),
  async () => {
    await using server = fakeServer(model);
    using pull = new PullRequest(server);
    const judged = await pull.push({ "prompts/current.md": "Be kind." });
    assert.equal(judged.passed, true, judged.log);

    using home = new Workspace();
    const repo = (name) => pull.path(`repo/${name}`);
    const compare = workflow.jobs.compare.steps.find(({ id }) => id === "compare").run;
    const flags = [
      "--queries-file",
      repo("tickets.csv"),
      "--system-v1",
      "Be helpful.",
      "--system-v2",
      "Be kind.",
      "--criterion",
      /--criterion "(.*)"/.exec(compare)[1],
    ];
    const env = { OPENAI_API_KEY: "sk-test-123", OPENAI_BASE_URL: server.url };
    await home.ab(flags, env);
    await home.ab(["label", ...flags, "--export", "sheet.csv"], env);
    // These labels are model-written: each prefers the baseline, where the judge saw a tie.
    const rows = Papa.parse(home.read("sheet.csv"), { header: true, skipEmptyLines: true }).data;
    for (const row of rows) row.label = row.A.includes("Be helpful") ? "A" : "B";
    home.write("sheet.csv", Papa.unparse(rows));
    await home.ab(["label", ...flags, "--import", "sheet.csv"], env);
    server.requests.length = 0;

    const file = "outputs/tickets.labels.jsonl";
    const labelled = await pull.push({ [file]: home.read(file) });
    assert.deepEqual([labelled.passed, labelled.requests], [false, []], labelled.log);
    assert.match(labelled.comments[1].body, /labels/);
  },
);

Deno.test("with no key, as for a fork, the job fails and says why", async () => {
  await using server = fakeServer(model);
  using pull = new PullRequest(server);
  const { passed, log, requests, comments } = await pull.push({ "prompts/current.md": "Hi." }, "");
  assert.deepEqual([passed, requests, comments], [false, [], [OTHER_COMMENT]]);
  assert.match(log, /::error::.*A fork gets none/);
});

Deno.test("actionlint passes the workflow", { ignore: !findProgram("actionlint") }, () => {
  assert.equal(execFileSync("actionlint", [WORKFLOW], { encoding: "utf8" }), "");
});
