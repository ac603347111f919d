import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { SETTING_GROUPS } from "../lib/experiment/settings.ts";
import { scorer, version } from "../lib/experiment/version_settings.ts";
import { findProgram, needs, untilEnded } from "../lib/testing/programs.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { exitOf, Workspace } from "../lib/testing/workspace.ts";
import { libraries } from "./testdata/apps.ts";

const inPackage = (path) => join(PACKAGE_ROOT, path);

Deno.test("Node's types name every setting of a run", () => {
  const types = readFileSync(inPackage("lib/node/index.d.ts"), "utf8");
  const { "One command only": _, ...groups } = SETTING_GROUPS;
  const keys = [...Object.values(groups), version.out.shape, scorer.out.shape].flatMap(Object.keys);
  const isNamed = (key) => new RegExp(`Optional<[^>]*"${key}"|\\b${key}\\?:`).test(types);
  assert.deepEqual(keys.filter((key) => !isNamed(key)), ["json"]);
});

/** A model that knows where refunds and charges go only when its prompt says so. */
function route({ body: { messages: [system, { content: ticket }] } }) {
  if (/parcel/.test(ticket)) return "shipping";
  const isBilling = /invoice/.test(ticket) ||
    (/refund|charge/.test(ticket) && system.content.includes("Refunds"));
  return isBilling ? "billing" : "account";
}

Deno.test("a Node project that installs promptab", needs(findProgram("npm")), async (t) => {
  using project = new Workspace({ ".gitignore": "node_modules\noutputs\n" });
  await using server = fakeServer(route);
  const env = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: "key", CI: "true" };
  const exit = (command, ...args) => {
    const PATH = [project.path("node_modules/.bin"), Deno.env.get("PATH")].join(delimiter);
    const options = { args, cwd: project.folder, env: { ...env, PATH } };
    return exitOf(
      new Deno.Command(command, { ...options, stdout: "piped", stderr: "piped" }).spawn(),
    );
  };
  async function passes(...command) {
    const { code, stdout, stderr } = await exit(...command);
    assert.equal(code, 0, stdout + stderr);
    return stdout.trim();
  }
  async function failsWithTheVerdict(...command) {
    const { code, stdout, stderr } = await exit(...command);
    assert.equal(code, 1, stdout + stderr);
    assert.match(stdout + stderr, /not-worse failed/);
    assert.match(stdout + stderr, /charge-abroad/);
    return stdout + stderr;
  }

  for (const folder of ["examples/vitest", "examples/pytest", "bin/testdata/node_library"]) {
    cpSync(inPackage(folder), project.folder, { recursive: true });
  }
  await passes("git", "init", "-q", "-b", "main");
  await passes("git", "add", "prompt.md");
  await passes(
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
    "commit",
    "-m",
    "Start",
  );
  const tarball = await passes("npm", "pack", "--silent", PACKAGE_ROOT);
  await passes("npm", "install", "--prefer-offline", "--no-audit", "--save-dev", `./${tarball}`);

  await t.step("type-checks under the strictest settings", async () => {
    const strictest = ["strict", "noUncheckedIndexedAccess", "exactOptionalPropertyTypes"];
    const compilerOptions = {
      ...Object.fromEntries([...strictest, "erasableSyntaxOnly"].map((name) => [name, true])),
      module: "nodenext",
      target: "es2020",
      types: ["node"],
      noEmit: true,
    };
    project.write("tsconfig.json", { compilerOptions });
    // Vitest's own declarations need not pass.
    const { stdout } = await exit("tsc");
    assert.deepEqual(stdout.match(/^(?!node_modules\/(?!promptab))\S.*/gm), null);
    await passes("tsc", "--skipLibCheck");
  });

  await t.step("runs closures in vitest", () => passes("vitest", "run", "library"));

  await t.step("leaves no process behind a test that times out", async () => {
    assert.match((await exit("vitest", "run", "abandoned")).stderr, /Test timed out/);
    await untilEnded(project.read("pids").split(","));
  });

  const pytest = [join(libraries(), ".venv/bin/python"), "-m", "pytest", "test_prompt.py"];
  await t.step("passes both examples after a harmless edit", async () => {
    project.write("prompt.md", `${project.read("prompt.md")}Use small letters.\n`);
    await passes("vitest", "run", "prompt");
    await passes(...pytest);
  });

  await t.step("fails both with the verdict, once the prompt is worse", async () => {
    project.write("prompt.md", project.read("prompt.md").replace(/Refunds.*/, ""));
    const message = await failsWithTheVerdict("vitest", "run", "prompt");
    assert.match(
      message,
      /charge-abroad\s+.*Why was I[^]*[Ee]xpected: billing[^]*main( answered)?: billing[^]*branch( answered)?: account/,
    );
    await failsWithTheVerdict(...pytest);
  });
});
