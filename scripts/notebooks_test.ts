import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { codeCells, execute, isFaulty, notebooksIn, setUpJupyter } from "./jupyter.ts";
import { deno, scratchProject, writeNotebook } from "./scratch_project.ts";

const RESULTS = ["raw_results.csv", "results_with_metrics.csv", "verdict.json", "report.html"];

/** Answers with the end of the prompt, and judges by the length of what it is shown. */
function reply({ prompt, isJudge }) {
  if (isJudge) return JSON.stringify({ reason: "Made up.", score: prompt.length % 5 / 4 });
  return prompt.slice(-40 - prompt.length % 30);
}

Deno.test("the notebooks, in a real kernel", async (t) => {
  using project = scratchProject();
  await using server = fakeServer(reply);
  const env = { OPENAI_BASE_URL: server.url, INIT_CWD: project.folder };
  const jupyter = await setUpJupyter({ ...env, JUPYTER_DATA_DIR: project.path("jupyter") });

  // Last to first, so that none can lean on an earlier one.
  for (const path of notebooksIn(project.folder).toReversed()) {
    await t.step(`${basename(path)} runs`, () => execute(jupyter, project.folder, path));
    if (!path.endsWith("04_analyze.ipynb")) continue;

    await t.step("the command line writes the same results", async () => {
      const outputs = codeCells(path).flatMap((cell) => cell.outputs);
      assert.equal(outputs.filter(({ data }) => data?.["image/png"]).length, 5);
      const [out] = JSON.stringify(outputs).match(/outputs\/example-\w+/);
      const read = () => RESULTS.map((name) => project.read(join(out, name)));
      const [fromNotebook, calls] = [read(), server.requests.length];
      for (const name of RESULTS) Deno.removeSync(project.path(join(out, name)));

      await deno(project, ["task", "ab"], env);
      assert.deepEqual(read(), fromNotebook);
      assert.equal(server.requests.length, calls);

      const afresh = await deno(project, ["task", "ab", "--out", "afresh", "--json"], env);
      const comparisons = (json) => JSON.parse(json).comparisons;
      assert.deepEqual(comparisons(afresh), comparisons(fromNotebook[2]));
    });
  }

  /** Executes a notebook of these cells, and gives each cell's last output as text. */
  async function executeCells(...sources) {
    const cells = ['import { run } from "./lib/mod.ts";', ...sources];
    const path = writeNotebook(project, "cells.ipynb", cells);
    await execute(jupyter, project.folder, path);
    return codeCells(path).slice(1)
      .map(({ outputs }) => outputs.at(-1).data["text/plain"].join(""));
  }
  const PAUSE = "await new Promise((resolve) => setTimeout(resolve, 200));";
  const INTERRUPT = 'Deno.kill(Deno.pid, "SIGINT");';

  await t.step("an interrupt keeps the kernel and the finished calls", async () => {
    const [stopped, survived, calls] = await executeCells(
      `let calls = 0;
      const app = async () => {
        if (++calls === 20) { ${INTERRUPT} ${PAUSE} }
        return { answer: "Yes." };
      };
      const versions = { a: { function: app }, b: { function: app } };
      const options = { settingsFile: "data/en/settings.yaml", versions, rounds: 1, concurrency: 1 };
      await run(options).catch(String);`,
      `${INTERRUPT} ${PAUSE} "still here";`,
      "await run(options); `${calls} calls`;",
    );
    assert.match(stopped, /Interrupted/);
    assert.match(survived, /still here/);
    // The call that was under way may be made again.
    assert.match(calls, /12[01] calls/);
  });

  await t.step("faults that Jupyter lets pass are caught", async () => {
    const floating = `Promise.reject(new Error("floating")); ${PAUSE} 1;`;
    const display = '({ [Symbol.for("Jupyter.display")]() { throw new Error("display"); } });';
    await assert.rejects(executeCells(floating, display), /this cell failed/);
    assert.deepEqual(codeCells(project.path("cells.ipynb")).map(isFaulty), [false, true, true]);
  });
});

// A kernel does not notice an import of a name that is not exported.
Deno.test("the notebooks' cells pass the formatter, the linter and the type checker", async () => {
  using project = scratchProject();
  const modules = notebooksIn(project.folder).map((path) => {
    const cells = codeCells(path).map(({ source }) => source.join(""));
    Deno.writeTextFileSync(`${path}.ts`, cells.map((cell) => `${cell}\n`).join(""));
    return `${path}.ts`;
  });
  await deno(project, ["fmt", "--check", ...modules]);
  await deno(project, ["lint", ...modules]);
  await deno(project, ["check", ...modules]);
});

Deno.test("the saved notebooks hold outputs, with no error and no machine's path", () => {
  for (const path of notebooksIn(PACKAGE_ROOT)) {
    assert.deepEqual(codeCells(path).filter(isFaulty), []);
    const saved = Deno.readTextFileSync(path);
    assert.doesNotMatch(saved, /[ ">]\/(home|Users|root|tmp|work)\//, path);
  }
});
