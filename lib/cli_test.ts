import assert from "node:assert/strict";
import { PACKAGE_ROOT } from "./experiment/folders.ts";
import { fakeServer } from "./testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxQueries, exitOf, Workspace } from "./testing/workspace.ts";

const boxServer = () =>
  fakeServer(({ prompt, isJudge }) =>
    isJudge ? `${+!prompt.includes("brass")}` : boxAnswer(prompt)
  );

function boxWorkspace() {
  return new Workspace({ "q.json": boxQueries(30), "new.txt": `${BOX_PROMPTS.promptV2}\r\n` });
}

const flagsFor = (server) => [
  ...["--queries_file", "q.json", "--prompt_v1", BOX_PROMPTS.promptV1, "--prompt-v2=new.txt"],
  ...["--model", "gpt-4o-mini", "--base-url", server.url],
];

const filesIn = (folder) =>
  Object.fromEntries(
    [...Deno.readDirSync(folder)].map(({ name }) => [name, Deno.readFileSync(`${folder}/${name}`)]),
  );

Deno.test("one command goes from prompts to a verdict, and a rerun writes the same bytes with no call", async () => {
  using workspace = boxWorkspace();
  await using server = boxServer();
  const { code, stdout, stderr } = await workspace.ab(flagsFor(server));
  assert.equal(code, 0, stderr);
  assert.match(stderr, /Plan: q[^]*180 answers, and at most 360 to the judge/);
  assert.match(stdout, /^v2 wins/);
  const folder = /Report: (outputs\/q-[\da-f]{8})\/report\.html\n$/.exec(stdout)[1];
  const written = filesIn(workspace.path(folder));
  for (
    const name of ["ab_test_results.md", "ab_test_report.md", "verdict.json", "journal.sqlite"]
  ) {
    assert.ok(name in written, name);
  }
  assert.match(
    workspace.read(`${folder}/raw_results.csv`),
    /^query_id,version,answer,prompt_tokens,completion_tokens,cost,latency_sec,round,/,
  );

  const calls = server.requests.length;
  const again = await workspace.ab([...flagsFor(server), "--json"]);
  assert.equal(again.stdout, workspace.read(`${folder}/verdict.json`));
  assert.equal(server.requests.length, calls);
  assert.deepEqual(filesIn(workspace.path(folder)), written);

  await workspace.ab([...flagsFor(server), "--prompt-v2", "Guess. Briefly. {question}"]);
  const history = workspace.read("outputs/history.csv").trim().split("\n");
  assert.equal(history.length, 3);
  assert.match(
    history[1],
    /adds ""Read\."", drops ""Guess\.""",faithfulness,"v1: 0\.267; v2: 1\.000",0,win,v2$/,
  );
});

Deno.test("each stage runs alone from the folder, with the files that it came from gone", async () => {
  using workspace = boxWorkspace();
  await using server = boxServer();
  await workspace.ab(["prep", ...flagsFor(server), "--out", "out"]);
  assert.equal(server.requests.length, 0);
  for (const name of ["q.json", "new.txt"]) Deno.removeSync(workspace.path(name));
  const stage = (...args) => workspace.ab([...args, "--out", "out"]);

  assert.match((await stage("judge")).stderr, /Do run first/);
  assert.equal(
    (await stage("run", "--verbose")).stderr.match(/^v\d query q\d+ round \d · /gm).length,
    180,
  );
  assert.ok(server.requests.every(({ isJudge }) => !isJudge));
  assert.match((await stage("analyze")).stderr, /Do judge first/);
  await stage("judge", "--judge", "reference", "--match", "offline");
  assert.match((await stage("analyze")).stdout, /^v2 wins[^]*the reference\sjudge/);
  assert.equal(server.requests.length, 180);
});

Deno.test("the exit status tells done, incomplete, bad input and an unmet gate apart", async () => {
  using workspace = boxWorkspace();
  await using server = boxServer();
  const statusWith = async (...flags) => (await workspace.ab([...flagsFor(server), ...flags])).code;
  assert.equal(await statusWith("--budget", "0.003"), 1);
  assert.equal(await statusWith("--require", "win"), 0);
  assert.equal(await statusWith("--require", "no-regression", "--baseline", "v2"), 3);
  assert.equal(await statusWith("--rounds", "0"), 2);
  assert.equal(await statusWith("--no-such-flag"), 2);
  assert.equal(await statusWith("missing.yaml"), 2);
  assert.equal((await workspace.ab(["calibrate"])).code, 2);
});

Deno.test("a model's text stays text in the terminal and in CSV", async () => {
  using workspace = boxWorkspace();
  await using server = fakeServer(() => "=cmd()\x1b[2J%s");
  const { stdout, stderr } = await workspace.ab([
    "run",
    ...flagsFor(server),
    "--verbose",
    "--out",
    "out",
  ]);
  assert.ok(!(stdout + stderr).includes("\x1b") && stderr.includes("[2J%s"));
  assert.match(workspace.read("out/raw_results.csv"), /,'=cmd\(\)/);
});

Deno.test("a service's log gets a verdict, by user and with its own names", async () => {
  const lines = Array.from({ length: 400 }, (_, n) => {
    const user = n >> 1;
    return JSON.stringify({
      req: n,
      user_id: user,
      arm: user % 2 ? "new" : "control",
      Stars: 2 + 2 * (user % 2) + n % 2,
    });
  });
  using workspace = new Workspace({ "log.jsonl": lines.join("\n") });
  const args = ["analyze", "--results", "log.jsonl", "--columns", "query_id=req", "--json"];
  assert.match(
    (await workspace.ab(args)).stderr,
    /Name the column that decides with --metric: .*Stars/,
  );
  assert.match(
    (await workspace.ab([...args, "--metric", "stars"])).stderr,
    /log\.jsonl.*--range 1:5/,
  );
  const verdict = JSON.parse(
    (await workspace.ab([...args, "--metric", "stars", "--range", "1:5"])).stdout,
  );
  assert.deepEqual([verdict.winner, verdict.design, verdict.units], ["new", "split", 200]);
});

Deno.test("init writes a starter that runs, and overwrites nothing", async () => {
  using workspace = new Workspace();
  assert.equal((await workspace.ab(["init", "mine"])).code, 0);
  assert.match((await workspace.ab(["prep", "mine/settings.yaml"])).stdout, /Queries +40/);
  assert.equal((await workspace.ab(["init", "mine"])).code, 2);
});

Deno.test("deno task takes paths from the folder that it was typed in", async () => {
  using workspace = boxWorkspace();
  const { stdout } = await exitOf(new Deno.Command(Deno.execPath(), {
    args: [
      "task",
      "--config",
      `${PACKAGE_ROOT}/deno.json`,
      "ab",
      "prep",
      "--queries-file",
      "q.json",
      "--json",
    ],
    ...{
      cwd: workspace.folder,
      env: { INIT_CWD: workspace.folder },
      stdout: "piped",
      stderr: "piped",
    },
  }).spawn());
  assert.ok(JSON.parse(stdout).out.startsWith(workspace.path("outputs/q-")));
});

Deno.test("with no key, the real local model answers and a verdict is reached", async () => {
  using workspace = new Workspace({ "q.json": boxQueries(6) });
  const { code, stdout, stderr } = await workspace.ab([
    "--queries-file",
    "q.json",
    "--max-tokens",
    "24",
    "--out",
    "out",
  ]);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /SmolLM2-135M-Instruct[^]*very small local model/);
  const { versions } = JSON.parse(workspace.read("out/verdict.json"));
  assert.deepEqual([versions.v1.answers, versions.v1.unscored, versions.v2.unscored], [6, 0, 0]);
  assert.ok(versions.v1.columns.correctness.mean > 0);
});

Deno.test("the bundled example never takes the place of the experiment in a folder", async () => {
  using workspace = boxWorkspace();
  await using server = boxServer();
  await workspace.ab([...flagsFor(server), "--judge", "lexical", "--out", "out"]);
  const verdict = workspace.read("out/verdict.json");
  await workspace.ab(["--out", "out", "--budget", "5"]);
  await workspace.ab(["prep", "--out", "out"]);
  assert.equal(server.requests.length, 180);

  await workspace.ab(["noise", "--out", "out"]);
  await workspace.ab(["analyze", "--out", "out"]);
  assert.equal(workspace.read("out/verdict.json"), verdict);

  server.requests.length = 0;
  workspace.write("more.json", boxQueries(31));
  await workspace.ab(["run", "--out", "out", "--queries-file", "more.json"]);
  assert.equal(server.requests.length, 6);
  assert.equal((await workspace.ab(["run", "--results", "q.json"])).code, 2);
  assert.equal((await workspace.ab(["prep", "--out", "q.json"])).code, 2);
  assert.match(
    (await workspace.ab(["prep", "--queries-file", "q.json"])).stdout,
    /example's first prompt and second/,
  );
});

Deno.test("the first version in the settings is the baseline, whatever its name and for imported results too", async () => {
  await using server = boxServer();
  using workspace = boxWorkspace();
  for (const challenger of ["2", "another"]) {
    workspace.write(
      "s.yaml",
      `queries-file: q.json\nbase-url: ${server.url}\nversions:\n  current: new.txt\n  ${challenger}: "${BOX_PROMPTS.promptV1}"`,
    );
    const gate = ["s.yaml", "--require", "no-regression", "--out", "out"];
    assert.equal((await workspace.ab(gate)).code, 3);
    assert.equal(
      (await workspace.ab(["analyze", ...gate, "--results", "out/results_with_metrics.csv"])).code,
      3,
    );
  }
});

Deno.test("--help shows the everyday flags and a command's own, and --all the rest", async () => {
  using workspace = new Workspace();
  const [everyday, ofPlan, all] = await Promise.all(
    [["--help"], ["plan", "--help"], ["--help", "--all"]]
      .map(async (args) => (await workspace.ab(args)).stdout),
  );
  assert.match(everyday, /--criterion/);
  assert.doesNotMatch(everyday, /--salt|--gain/);
  assert.match(ofPlan, /--gain/);
  assert.match(all, /--salt[^]*--gain/);
});
