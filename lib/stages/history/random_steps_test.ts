import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, renameSync } from "node:fs";
import { numberOf } from "../../hash.ts";
import { analyze, label, runAbTest } from "../../mod.ts";
import { seededRandom } from "../../stats/random.ts";
import { completion, fakeServer } from "../../testing/server.ts";
import { boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";
import { isRight, labelAt } from "../label/testdata/labeller.ts";

const APP = `export default ({ context, question }) => {
  const every = Number(Deno.readTextFileSync(new URL("every.txt", import.meta.url)));
  return question.match(/\\d+/)[0] % every ? context : "Perhaps seven.";
};`;

/** A project of two prompts and an app. Each answer depends on its prompt and on the served model. */
function newProject() {
  const workspace = new Workspace({
    "old.txt": "Old. {context} {question}",
    "new.txt": "New. {context} {question}",
    "app/deno.json": {},
    "app/main.ts": APP,
    "app/every.txt": "2",
  });
  const project = { workspace, file: "q0.json", queries: boxQueries(24), served: 0, edits: 0 };
  project.names = ["old", "new", "app"];
  project.server = fakeServer(({ prompt }) => {
    if (project.victim && --project.callsToKill === 0) project.victim.kill("SIGKILL");
    const knows = numberOf(prompt, project.served) % 3 > 0;
    const answer = knows ? /Box \d+ holds \d+ nails\./.exec(prompt)[0] : "Perhaps seven.";
    return completion(answer, { model: `m-${project.served}` });
  });
  project.save = () => {
    const [old, edited, app] = project.names;
    workspace.write(project.file, project.queries);
    workspace.write("ab.yaml", {
      name: project.file.replace(".json", ""),
      queriesFile: project.file,
      versions: {
        [old]: { prompt: "old.txt" },
        [edited]: { prompt: "new.txt" },
        [app]: { function: "app/main.ts" },
      },
      baseUrl: project.server.url,
      model: "gpt-4o-mini",
      judge: "lexical",
      metric: "correctness",
      rounds: 1,
      quiet: true,
      checks: { latency_p95: "off" },
    });
  };
  return project;
}

const STEPS = {
  "edit a prompt"(project, pick) {
    project.workspace.write(
      pick(["old.txt", "new.txt"]),
      `${++project.edits}. {context} {question}`,
    );
  },
  "edit the app's data"({ workspace }, pick) {
    workspace.write("app/every.txt", pick(["2", "3", "4", "5"]));
  },
  "add a query"({ queries }) {
    queries.push(boxQueries(queries.length + 1).at(-1));
  },
  "edit a query"(project, pick) {
    pick(project.queries).context += ` Shelf ${++project.edits}.`;
  },
  "correct a truth"({ queries }, pick) {
    pick(queries).ground_truth = "seven";
  },
  "add a column"(project) {
    const column = `note${++project.edits}`;
    for (const query of project.queries) query[column] = `About ${query.id}.`;
  },
  "rename the query file"(project) {
    project.file = `q${++project.edits}.json`;
  },
  "rename a version"(project, pick) {
    project.names[pick([0, 1, 2])] = `name${++project.edits}`;
  },
  async label() {
    await using page = await label("ab.yaml");
    const wanted = page.labelled + 12;
    await labelAt(page.url, isRight, (view) => view.labelled >= wanted);
  },
  async "kill a run, perhaps as the model changes"(project, pick) {
    STEPS["edit a prompt"](project, pick);
    project.callsToKill = pick([10, 14, 18]);
    project.victim = project.workspace.spawn(["ab.yaml"]);
    assert.equal((await exitOf(project.victim)).code, 137);
    project.victim = undefined;
    project.served += pick([0, 1]);
  },
  // A rerun that asks nothing replays its try, so a new model shows only beside a new call.
  "change the model"(project, pick) {
    project.served++;
    STEPS[pick(["edit a prompt", "add a query"])](project, pick);
  },
};

/** Runs the project, and gives its verdict as a first try, without what depends on the clock. */
async function verdictOf({ folder }) {
  Deno.chdir(folder);
  await runAbTest("ab.yaml");
  const records = readdirSync("outputs").filter((name) => name.endsWith(".tries"));
  for (const name of records) renameSync(`outputs/${name}`, `outputs/${name}.away`);
  const { verdict } = await analyze("ab.yaml");
  for (const name of records) {
    if (existsSync(`outputs/${name}`)) Deno.removeSync(`outputs/${name}`, { recursive: true });
    renameSync(`outputs/${name}.away`, `outputs/${name}`);
  }
  return JSON.parse(JSON.stringify(verdict, (key, value) => /latency/i.test(key) ? null : value));
}

Deno.test("after each random step, the verdict is that of a fresh run with the same labels", async () => {
  const random = seededRandom(Number(Deno.env.get("STEPS_SEED") ?? 1));
  const pick = (items) => items[Math.floor(random() * items.length)];
  const project = newProject();
  const start = Deno.cwd();
  await using _server = project.server;
  using workspace = project.workspace;
  using _returning = { [Symbol.dispose]: () => Deno.chdir(start) };
  project.save();
  await verdictOf(workspace);

  const names = [...Object.keys(STEPS), ...Object.keys(STEPS)];
  const taken = [];
  while (names.length > 0) {
    taken.push(...names.splice(Math.floor(random() * names.length), 1));
    await STEPS[taken.at(-1)](project, pick);
    project.save();
    using fresh = new Workspace();
    const filter = (path) => !/outputs\/./.test(path) || path.endsWith("labels.jsonl");
    cpSync(workspace.folder, fresh.folder, { recursive: true, filter });
    const expected = await verdictOf(fresh);
    const verdict = await verdictOf(workspace);
    assert.deepEqual({ taken, verdict }, { taken, verdict: expected });
  }
});
