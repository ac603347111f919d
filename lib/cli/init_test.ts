import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { runAbTest } from "../mod.ts";
import { findProgram, needs } from "../testing/programs.ts";
import { Workspace } from "../testing/workspace.ts";
import { init } from "./init.ts";

async function assertRuns(workspace) {
  const options = { out: workspace.path("out"), quiet: true };
  const { verdict } = await runAbTest(workspace.path("settings.yaml"), options);
  assert.ok(verdict.versions.new.mean > verdict.versions.current.mean);
}

for (const [app, program] of [["python", "python3"], ["node", "node"]]) {
  Deno.test(`the starter for ${app} runs as it is`, needs(findProgram(program)), async () => {
    using workspace = new Workspace();
    await init(workspace.folder, app);
    await assertRuns(workspace);
  });
}

Deno.test(
  "the starter for a service runs on its stand-in",
  needs(findProgram("python3")),
  async () => {
    using workspace = new Workspace();
    await init(workspace.folder, "service");
    const free = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    free.close();
    for (const file of ["settings.yaml", "stand_in.py"]) {
      workspace.write(file, workspace.read(file).replaceAll("8000", free.addr.port));
    }
    const options = { args: [workspace.path("stand_in.py")], stderr: "null" };
    await using _standIn = new Deno.Command("python3", options).spawn();
    while (await Deno.connect(free.addr).then((link) => link.close(), () => true)) await sleep(20);
    await assertRuns(workspace);
  },
);

Deno.test("a Node project keeps its own package.json", async () => {
  using workspace = new Workspace({ "package.json": {} });
  assert.equal((await init(workspace.path("evals"), "node")).length, 3);
});
