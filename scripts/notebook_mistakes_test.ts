/** One kernel, in which a user fills in the settings, makes mistakes, and each time runs all. */
import assert from "node:assert/strict";
import { basename } from "node:path";
import { failure, fakeServer } from "../lib/testing/server.ts";
import { boxAnswer, boxQueries } from "../lib/testing/workspace.ts";
import { codeCells, notebooksIn, setUpJupyter } from "./jupyter.ts";
import { deno, scratchProject, writeNotebook } from "./scratch_project.ts";

const OWN = {
  queriesFile: "../my/boxes.json",
  promptV1: "Guess. {context} {question}",
  promptV2: "Read. {context} {question}",
  model: "gpt-4o-mini",
  rounds: 1,
};
const edited = (word) => ({ ...OWN, promptV2: `${word}. {context} {question}` });
const MISSPELT = { ...OWN, promptV2: "{questoin}" };

/** Each turn: the settings that are saved, and then the notebook, or the cells, that are run. */
const TURNS = {
  wrongPath: [{ ...OWN, promptV1: "../my/old.txt" }, "04"],
  own: [OWN, "04"],
  misspelt: [MISSPELT, "04"],
  mended: [OWN, "04"],
  stopped: [edited("Stop"), "04"],
  abandoned: [edited("Stop"), "02"],
  misspeltAfter: [MISSPELT, "02"],
  badKey: [edited("Key"), "02"],
  failing: [edited("Fail"), "02"],
  judged: [edited("Fail"), "03"],
  noise: [OWN, "05"],
  named: [{ settingsFile: "../my/settings.yaml" }, "01"],
  handWritten: [OWN, [
    'import { runAbTest } from "../lib/mod.ts";',
    'const { verdict } = await runAbTest("settings.yaml");',
    "await runAbTest({ rounds: 0 }).catch((error) => console.log(error)); verdict.winner;",
    'const { verdict } = await runAbTest("settings.yaml", { maxToken: 5 });',
    "verdict;",
  ]],
  chained: [edited("Chain"), ['await judge(await run(await prep("settings.yaml")));']],
};

function textOf({ data, text, traceback }) {
  return traceback?.join("\n") ?? [data?.["text/plain"] ?? text].flat().join("");
}

Deno.test("notebooks in which things go wrong", async (t) => {
  using project = scratchProject();
  project.write("my/boxes.json", boxQueries(20));
  project.write("my/settings.yaml", { ...OWN, name: "mine" });
  const calls = Object.fromEntries(Object.keys(TURNS).map((turn) => [turn, []]));
  await using server = fakeServer(async ({ prompt, isJudge, body }) => {
    const { turn, pid } = JSON.parse(project.read("turn.json"));
    const count = calls[turn].push(body);
    if (isJudge) {
      if (prompt.includes("Unjudgeable")) return "No score.";
      return JSON.stringify({ reason: "Made up.", score: +!prompt.includes("brass") });
    }
    if (prompt.startsWith("Stop")) {
      if (count === 2) Deno.kill(pid, "SIGINT");
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    if (prompt.startsWith("Key")) return failure(401, { message: "Incorrect API key" });
    if (/^Fail.*box 1[0-4]\?/.test(prompt)) {
      return failure(400, { message: "Too long", code: "context_length_exceeded" });
    }
    return /^Fail.*box 7\?/.test(prompt) ? "Unjudgeable." : boxAnswer(prompt);
  });

  const cellsOf = (number) =>
    codeCells(notebooksIn(project.folder).find((path) => basename(path).startsWith(number)))
      .map(({ source }) => source.join("")).filter((source) => !/simulate\w*\(/.test(source));
  const cells = Object.entries(TURNS).flatMap(([turn, [settings, run]]) =>
    [
      `Deno.writeTextFileSync("settings.yaml", ${JSON.stringify(JSON.stringify(settings))});
      Deno.writeTextFileSync("../turn.json", JSON.stringify({ turn: "${turn}", pid: Deno.pid }));`,
      ...Array.isArray(run) ? run : cellsOf(run),
    ].map((source) => ({ turn, source }))
  );
  const path = writeNotebook(project, "notebooks/turns.ipynb", cells.map(({ source }) => source));
  const env = { OPENAI_BASE_URL: server.url, INIT_CWD: project.folder };
  const jupyter = await setUpJupyter({ ...env, JUPYTER_DATA_DIR: project.path("jupyter") });
  // As under Run All, the kernel goes on after a failed cell.
  await jupyter(
    ...["nbconvert", "--to=notebook", "--execute", "--inplace", "--allow-errors", path],
    "--log-level=WARN",
  );
  const executed = codeCells(path);
  const outputsOf = (turn) =>
    executed.flatMap(({ outputs }, at) => cells[at].turn === turn ? outputs : []);
  const shown = (turn) => outputsOf(turn).map(textOf).join("\n").replace(/\s+/g, " ");

  /** The turn's one message, under which every cell is skipped. */
  function messageOf(turn) {
    const outputs = outputsOf(turn);
    const [message, ...below] = outputs.slice(outputs.findIndex(({ traceback }) => traceback));
    assert.equal(message.traceback?.length, 1, shown(turn));
    assert.ok(below.length > 0);
    for (const output of below) assert.match(textOf(output), /^Skipped: .*$/);
    return textOf(message);
  }

  await t.step("own data gives the command line's verdict and folder, paid once", async () => {
    assert.match(shown("own"), /Plan: boxes .* Verdict: boxes v2 wins/);
    assert.doesNotMatch(JSON.stringify(calls.own), /tokens":200/);
    const [folder] = shown("own").match(/outputs\/boxes-\w+/);
    const [verdict, paid] = [project.read(`${folder}/verdict.json`), server.requests.length];
    project.write("notebooks/settings.yaml", OWN);
    const flags = ["--queries-file", "my/boxes.json", "--model", OWN.model, "--rounds", "1"];
    const prompts = ["--prompt-v1", OWN.promptV1, "--prompt-v2", OWN.promptV2];
    for (const args of [[...flags, ...prompts], ["notebooks/settings.yaml"]]) {
      assert.match(await deno(project, ["task", "ab", ...args], env), new RegExp(folder));
      assert.equal(project.read(`${folder}/verdict.json`), verdict);
    }
    assert.equal(server.requests.length, paid);
    assert.match(shown("named"), /Plan: mine/);
  });

  await t.step("the noise of one's own prompt is measured under one's own settings", () => {
    const asked = calls.noise.filter(({ messages }) => messages[0].content.startsWith("Guess"));
    assert.ok(asked.length > 0);
    assert.doesNotMatch(JSON.stringify(asked), /"temperature":0\.8|tokens":50/);
    assert.match(shown("noise"), /17 against 18 of 20 40 \+0\.050 [^|]*? inconclusive 85 against/);
    assert.match(shown("noise"), /170 against 180 of 200 .* v2 wins/);
  });

  await t.step("a mistake is one message, in the notebook's words", () => {
    assert.match(messageOf("wrongPath"), /`promptV1`: there is no file .*old\.txt\. Paths start/);
    assert.ok(messageOf("wrongPath").includes(`from ${project.path("notebooks")}`));
    assert.match(messageOf("misspelt"), /^InputError: .*\{questoin\} names no column/);
    assert.match(messageOf("badKey"), /^RunError: .*key/);
    assert.match(messageOf("stopped"), /^RunError: Interrupted/);
  });

  await t.step("nothing shows, or spends on, what a failed cell was to replace", () => {
    for (const turn of ["misspelt", "stopped"]) assert.doesNotMatch(shown(turn), /wins/);
    assert.match(messageOf("abandoned"), /Interrupted/);
    assert.ok(calls.stopped.length + calls.abandoned.length < 20);
    assert.match(messageOf("misspeltAfter"), /questoin/);
    assert.deepEqual([calls.misspelt, calls.misspeltAfter, calls.mended], [[], [], []]);
    assert.match(shown("mended"), /v2 wins/);
    assert.doesNotMatch(shown("mended"), /Skipped/);
  });

  await t.step("so it is in one's own cells, unless the error is caught", () => {
    const [kept, message, skipped] = outputsOf("handWritten").slice(-3).map(textOf);
    assert.match(kept, /"v2"/);
    assert.match(message, /^InputError: `maxToken` is not a setting[^\n]*$/);
    assert.match(skipped, /^Skipped/);
  });

  await t.step("failures are counted, and shown under the table", () => {
    assert.match(shown("failing"), /40\/40 answers · 5 failed/);
    assert.match(shown("failing"), /5 of 40 answers failed .* Too long/);
    assert.match(shown("judged"), /5 failed · 1 unscored/);
    assert.match(shown("judged"), /6 of 40 answers failed .* no faithfulness: the judge failed/);
  });

  await t.step("a plan comes before any spending, and only once", () => {
    for (const turn of ["own", "judged", "chained"]) {
      assert.match(shown(turn), /Plan: boxes .* answers · .* Scoring 40 answers .* answers · /);
      assert.equal(shown(turn).match(/Plan:/g).length, 1);
    }
  });
});
