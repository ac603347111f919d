import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import manifest from "../deno.json" with { type: "json" };
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { findProgram, needs, untilEnded } from "../lib/testing/programs.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxQueries, exitOf, Workspace } from "../lib/testing/workspace.ts";
import npmManifest from "../package.json" with { type: "json" };
import { tryRealApps } from "./testdata/apps.ts";

const start = (command, args, options = {}) =>
  new Deno.Command(command, { args, stdout: "piped", stderr: "piped", ...options }).spawn();

async function outputOf(command, args, options) {
  const { code, stdout, stderr } = await exitOf(start(command, args, options));
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** What a user does with the installed command, in a folder of their own. */
async function tryOut(t, promptab, env, root = PACKAGE_ROOT) {
  using work = new Workspace({
    "boxes.json": boxQueries(24),
    "app.ts": "export default ({ context }) => ({ answer: context });",
  });
  const options = { cwd: work.folder, env };
  const called = Promise.withResolvers();
  await using server = fakeServer(({ prompt }) => {
    if (!prompt.startsWith("Hang.")) return boxAnswer(prompt);
    called.resolve();
    return new Response(null, { status: 429, headers: { "retry-after": "30" } });
  });
  work.write("boxes.yaml", {
    "queries-file": "boxes.json",
    "base-url": server.url,
    judge: "reference",
    match: "offline",
    rounds: 1,
    versions: { guess: { prompt: BOX_PROMPTS.promptV1 }, app: { function: "./app.ts" } },
  });

  await t.step("gives a verdict on a prompt and a function, as JSON alone", async () => {
    const args = ["boxes.yaml", "--json", "--out", "result"];
    assert.equal(JSON.parse(await outputOf(promptab, args, options)).winner, "app");
    assert.match(work.read("result/report.html"), /app wins/);
  });

  await t.step(
    "runs the bundled functions, and a Deno function beside a package.json",
    async () => {
      using project = new Workspace({
        "package.json": { type: "module" },
        "app.ts": "export default ({ context }: { context: string }) => Deno.pid && context;",
      });
      const version = { function: project.path("app.ts") };
      work.write("own.yaml", { queries: boxQueries(8), versions: { a: version, b: version } });
      await outputOf(promptab, ["own.yaml", "--judge", "lexical"], options);
      await outputOf(promptab, [join(root, "data/retrieval/settings.yaml")], options);
    },
  );

  await t.step("leaves no process when it is killed", async () => {
    work.write(
      "stuck.ts",
      `export default () => {
      Deno.writeTextFileSync("pids", [Deno.pid, Deno.ppid].join());
      while (true);
    }`,
    );
    const version = { function: "stuck.ts" };
    work.write("stuck.yaml", { queries: boxQueries(1), versions: { a: version, b: version } });
    const running = start(promptab, ["stuck.yaml", "--judge", "lexical"], options);
    while (!existsSync(work.path("pids")) || !work.read("pids")) await sleep(20);
    const pids = work.read("pids").split(",");
    running.kill("SIGKILL");
    await untilEnded(pids);
    await exitOf(running);
  });

  await t.step("writes a starter experiment that is valid", async () => {
    await outputOf(promptab, ["init", "starter"], options);
    assert.match(await outputOf(promptab, ["prep", "starter/settings.yaml"], options), /starter/);
  });

  await t.step("passes on the exit status", async () => {
    assert.equal((await exitOf(start(promptab, ["missing.yaml"], options))).code, 2);
  });

  await t.step("winds down on an interrupt", async () => {
    const running = start(promptab, ["boxes.yaml", "--prompt-v1", "Hang. {question}"], options);
    await Promise.race([called.promise, running.status]);
    running.kill("SIGINT");
    const { code, stderr } = await exitOf(running);
    assert.match(stderr, /Interrupted/);
    assert.equal(code, 1);
  });
}

const hasNpm = await outputOf("npm", ["--version"]).then(() => true, () => false);

Deno.test("both manifests give the same version", () => {
  assert.equal(npmManifest.version, manifest.version);
});

Deno.test("the packed tarball, with only Node on the PATH", { ignore: !hasNpm }, async (t) => {
  using prefix = new Workspace();
  const inPrefix = { cwd: prefix.folder };
  const tarball = await outputOf("npm", ["pack", "--silent", PACKAGE_ROOT], inPrefix);
  const flags = ["--global", "--prefix", prefix.folder, "--prefer-offline", "--no-audit"];
  await outputOf("npm", ["install", ...flags, prefix.path(tarball)]);
  await Deno.symlink(await outputOf("node", ["-p", "process.execPath"]), prefix.path("bin/node"));

  const [promptab, PATH] = ["bin/promptab", "bin"].map((name) => prefix.path(name));
  await tryOut(t, promptab, { PATH }, prefix.path("lib/node_modules/promptab"));
  if (!needs(findProgram("python3")).ignore) await tryRealApps(t, promptab, PATH);
  for (const file of ["main.ts", "deno.json", "deno.lock", "package.json"]) {
    assert.ok(prefix.read(join("lib/node_modules/promptab/lib/runtimes/local", file)));
  }
});

Deno.test("the command that deno install writes", async (t) => {
  using root = new Workspace();
  const flags = ["-g", "-A", "-n", "promptab", "-c", "deno.json", "--root", root.folder];
  await outputOf(Deno.execPath(), ["install", ...flags, "lib/cli.ts"], { cwd: PACKAGE_ROOT });
  await tryOut(t, root.path("bin/promptab"), { PATH: dirname(Deno.execPath()) });
});

Deno.test("another project imports the library by its path", async () => {
  await using server = fakeServer(({ prompt }) => boxAnswer(prompt));
  const options = { ...BOX_PROMPTS, queries: boxQueries(24), baseUrl: server.url, rounds: 1 };
  using project = new Workspace({
    "deno.json": { imports: { promptab: join(PACKAGE_ROOT, "lib", "mod.ts") } },
    "main.ts": `import { runAbTest } from "promptab";
      const { verdict } = await runAbTest({ ...${JSON.stringify(options)}, judge: "lexical" });
      console.log(verdict.winner);`,
  });
  const winner = await outputOf(Deno.execPath(), ["run", "-A", "main.ts"], { cwd: project.folder });
  assert.equal(winner, "v2");
});
