import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { judge } from "../../mod.ts";
import { firstAnswer, rowsOf } from "../../testing/apps.ts";
import { findProgram, needs, untilEnded } from "../../testing/programs.ts";
import { boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";

const test = (name, fn) => Deno.test(name, needs(findProgram("python3")), fn);

const settingsFor = (workspace, app, count = 2) =>
  workspace.write("ab.yaml", {
    queries: boxQueries(count),
    versions: { a: { function: app }, b: { function: app } },
    rounds: 1,
    judge: "lexical",
  });

test("plain and async functions serve calls side by side, in one process", async () => {
  using workspace = new Workspace({
    "app.py": `
import asyncio, os, threading
barrier, arrived = threading.Barrier(4), []

def plain(query):
    barrier.wait(20)
    return str(os.getpid())

async def waiting(query):
    arrived.append(query)
    while len(arrived) < 4:
        await asyncio.sleep(0.01)
    return str(os.getpid())

wrapped = lambda query: waiting(query)
`,
  });
  for (const name of ["plain", "waiting", "wrapped"]) {
    const answers = (await rowsOf(workspace, `app.py:${name}`, { count: 4 })).map((r) => r.answer);
    assert.match(answers[0], /^\d+$/);
    assert.equal(new Set(answers).size, 1);
  }
  await assert.rejects(rowsOf(workspace, "app.py"), /defines plain, waiting, wrapped; name one/);
});

test("a function gets what its parameters ask for, and may return Python's own types", async () => {
  using workspace = new Workspace({
    "queue.py": `
import dataclasses, decimal, json, sqlite3
database = sqlite3.connect(":memory:")

@dataclasses.dataclass
class Result:
    answer: str
    cost: decimal.Decimal
    metrics: dict

def whole(query, version): return json.dumps([query["id"], version["model"], version["round"]])
def tuned(query, k=3): return str(k)
def text(prompt: str, context, model, missing="default"): return f"{prompt}|{context}|{model}|{missing}"
def typed(query): return Result("Ёж 🦔\\u2028.", decimal.Decimal("0.5"), {"n": 2, "bad": float("nan")})
def streamed(query): yield from "abc"
def stored(query): return database.execute("select 'row'").fetchone()[0]
`,
  });
  const answer = (name, options) => firstAnswer(workspace, `queue.py:${name}`, options);
  assert.equal(await answer("whole"), '["q0", null, 1]');
  assert.equal(await answer("tuned"), "3");
  assert.equal(
    await answer("text", { own: { model: "m" } }),
    "How many nails are in box 0?|Box 0 holds 100 nails.|m|default",
  );
  assert.equal(await answer("streamed"), "abc");
  const [row] = await rowsOf(workspace, "queue.py:typed");
  assert.deepEqual([row.answer, row.cost, row.n, row.bad], ["Ёж 🦔\u2028.", 0.5, 2, undefined]);
  const onMainThread = await rowsOf(workspace, "queue.py:stored", { count: 30, concurrency: 1 });
  assert.deepEqual([...new Set(onMainThread.map((row) => row.answer))], ["row"]);
});

test("what an app prints breaks nothing, and an exception shows its own traceback", async () => {
  using workspace = new Workspace({
    "app.py": `
import os, sys
print('{"id": 0, "result": "forged"}', end="")

def answer(query):
    os.write(1, b"\\xff raw\\n")
    assert sys.stdin.read() == ""
    if query["id"] == "q1":
        raise KeyError(os.environ["APP_KEY"])
    return query["context"]
`,
  });
  settingsFor(workspace, "./app.py", 8);
  const { code, stderr } = await workspace.ab(["ab.yaml", "--out", "out"], {
    APP_KEY: "sk-12345678",
  });
  assert.equal(code, 0, stderr);
  assert.match(stderr, /app\.py", line 9, in answer\n +raise KeyError.*\nKeyError: '\[key\]'/);
  assert.doesNotMatch(stderr, /host\.py|sk-1234/);
  assert.match(workspace.read("out/raw_results.csv"), /Box 7 holds[^]*$/);
  assert.match(workspace.read("out/raw_results.csv"), /the function threw: KeyError: '\[key\]'/);
});

test("an app imports as its project does, and never runs stale bytecode", async () => {
  const words = ["shop/near.py", "top.py", "src/laid_out.py"];
  using workspace = new Workspace({
    ...Object.fromEntries(words.map((file) => [file, "word = 'old'"])),
    "pyproject.toml": "",
    "shop/app.py": `
import laid_out, top
from .near import word
def answer(query): return " ".join([word, top.word, laid_out.word])
`,
  });
  assert.equal(await firstAnswer(workspace, "shop/app.py"), "old old old");
  for (const file of words) workspace.write(file, "word = 'new'");
  assert.equal(await firstAnswer(workspace, "shop/app.py"), "new new new");
});

test("two checkouts each run their own code, though one is installed as editable", async () => {
  const checkout = (name) => ({
    [`${name}/pyproject.toml`]: "",
    [`${name}/src/shop/__init__.py`]: "",
    [`${name}/src/shop/prompt.py`]: `word = "${name}"`,
    [`${name}/libs/core/core.py`]: `word = "${name}"`,
    [`${name}/evals/app.py`]: `
import core, shared
from shop import prompt
def answer(query): return " ".join([prompt.word, core.word, shared.word])`,
  });
  using workspace = new Workspace({
    ...checkout("main"),
    ...checkout("branch"),
    "elsewhere/shared.py": 'word = "shared"',
  });
  const venv = workspace.path("main/.venv");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const site = execFileSync(`${venv}/bin/python`, [
    "-c",
    "import site; print(site.getsitepackages()[0], end='')",
  ]);
  // Editable installs come in two kinds: a folder on the path, and a finder of their own.
  Deno.writeTextFileSync(
    `${site}/finder.py`,
    `import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "core":
            return importlib.util.spec_from_file_location(name, "${workspace.folder}/main/libs/core/core.py")
sys.meta_path.append(Finder)`,
  );
  const lines = [workspace.path("main/src"), workspace.path("elsewhere"), "import finder"];
  Deno.writeTextFileSync(`${site}/editable.pth`, lines.join("\n"));
  workspace.write("ab.yaml", {
    queries: boxQueries(1),
    versions: { a: { function: "main/evals/app.py" }, b: { function: "branch/evals/app.py" } },
    rounds: 1,
  });
  const { stderr } = await workspace.ab(["run", "ab.yaml", "--out", "out"], { VIRTUAL_ENV: venv });
  assert.match(
    workspace.read("out/raw_results.csv"),
    /,a,.*main main shared[^]*,b,.*branch branch shared/,
    stderr,
  );
});

// To try another Python, put it first on the PATH. These once failed on 3.9 and on 3.14.
test("an app may use asyncio and annotations as its own Python allows", async () => {
  using workspace = new Workspace({
    "app.py": `
import asyncio, enum, sys, typing
if typing.TYPE_CHECKING:
    from shop import Query
limit = asyncio.Semaphore(1)

class Label(enum.Enum):
    NOT_SPAM = "not spam"

async def limited(query):
    async with limit:
        return await asyncio.sleep(0.01, "Fine.")

def wrapped(query): return limited(query)
def blocking(query): return asyncio.get_event_loop().run_until_complete(asyncio.sleep(0.01, "Fine."))
def labelled(query): return {"answer": {"label": Label.NOT_SPAM}}

if sys.version_info >= (3, 14):
    def annotated(query: Query) -> Query: return "Fine."
else:
    def annotated(query: "Query"): return "Fine."
`,
  });
  for (const name of ["limited", "wrapped", "blocking", "annotated"]) {
    const rows = await rowsOf(workspace, `app.py:${name}`, { count: 8 });
    assert.deepEqual(rows.map((row) => row.error ?? row.answer), Array(8).fill("Fine."), name);
  }
  assert.equal(await firstAnswer(workspace, "app.py:labelled"), '{"label":"not spam"}');
});

test("the adjacent virtualenv runs it, and what is missing there is bad input", async () => {
  using workspace = new Workspace({
    "evals/app.py": "import sys\ndef answer(query): return sys.prefix",
    "needy.py": "import not_installed",
    "broken.py": "def answer(:",
  });
  const args = ["-m", "venv", "--without-pip", workspace.path(".venv")];
  await new Deno.Command("python3", { args }).output();
  if (!Deno.env.get("VIRTUAL_ENV")) {
    assert.equal(await firstAnswer(workspace, "evals/app.py"), workspace.path(".venv"));
  }
  await assert.rejects(rowsOf(workspace, "needy.py"), {
    name: "InputError",
    message: /No module named 'not_installed'. It ran on .*python/,
  });
  await assert.rejects(rowsOf(workspace, "broken.py"), /SyntaxError.*broken.py, line 1/);
});

test("a Python scorer gets the answer and the steps, and never the version", async () => {
  using workspace = new Workspace({
    "score.py": `
def whole(row): return {"score": len(row["steps"]) / 4, "reason": " ".join(sorted(row))}
def short(answer, question): return answer == "Yes." and question == "Why?"
`,
  });
  const [row] = await judge({
    results: [{ version: "a", question: "Why?", answer: "Yes.", steps: ["look"], model: "m" }],
    scorers: Object.fromEntries(
      ["whole", "short"].map((name) => [name, { function: workspace.path(`score.py:${name}`) }]),
    ),
    ...{ out: workspace.path("out"), quiet: true },
  });
  assert.deepEqual([row.whole, row.short, row.whole_reason], [0.25, 1, "answer id question steps"]);
});

const NOTE_PIDS = `
import os, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"])
with open("pids", "a") as pids: print(os.getpid(), child.pid, file=pids)
`;
const pidsIn = (workspace) => workspace.read("pids").trim().split(/\s+/).map(Number);

test("a hang, a crash and a leak are counted failures, and leave no process", async () => {
  using workspace = new Workspace({
    "app.py": `${NOTE_PIDS}
def answer(query):
    if query["id"] == "q0": time.sleep(600)
    if query["id"] == "q1": os.abort()
    if query["id"] == "q2": sys.exit(3)
    hoard = []
    while query["id"] == "q3":
        hoard.append(b"x" * 10_000_000)
        time.sleep(0.01 if len(hoard) < 30 else 600)
    return "Fine."
`,
  });
  const options = { count: 5, timeout: 3, concurrency: 1, own: { maxMemory: 100 } };
  const rows = await rowsOf(workspace, "app.py", options);
  [/did not return within 3 s/, /SIGABRT/, /SystemExit: 3/, /grew past 100 MB/]
    .forEach((cause, at) => assert.match(rows[at].error, cause));
  assert.equal(rows[4].answer, "Fine.");
  await untilEnded(pidsIn(workspace));
});

test("an app that is stuck ends when promptab is killed, and so do its children", async () => {
  using workspace = new Workspace({
    "app.py": `${NOTE_PIDS}
def answer(query):
    open("stuck", "w").close()
    sum(range(10 ** 15))  # No other thread runs meanwhile.
`,
  });
  settingsFor(workspace, "./app.py");
  const running = workspace.spawn(["ab.yaml"]);
  while (!existsSync(workspace.path("stuck"))) await sleep(20);
  running.kill("SIGKILL");
  await exitOf(running);
  await untilEnded(pidsIn(workspace));
});
