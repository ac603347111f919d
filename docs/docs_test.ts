/** Runs the examples in the README and the docs, against a loopback server. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { parseYaml } from "../lib/tables/yaml.ts";
import { checkSettings } from "../lib/experiment/load_settings.ts";
import { dashed, SETTINGS } from "../lib/experiment/settings.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { BOX_PROMPTS, boxQueries, exitOf, Workspace } from "../lib/testing/workspace.ts";

const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...globSync("docs/**/*.md", { cwd: PACKAGE_ROOT }),
];
const read = (page) => Deno.readTextFileSync(join(PACKAGE_ROOT, page));
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`$`, "gm"))].map((
    [, code],
  ) => code);

const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");

/** The files that the examples speak of. */
function readersFolder() {
  const workspace = new Workspace({
    "queries.csv": csv(boxQueries(8)),
    "old.txt": BOX_PROMPTS.promptV1,
    "new.txt": BOX_PROMPTS.promptV2,
    "tickets.csv": csv(boxQueries(8).map(({ question }) => ({ ticket: question }))),
    "old.md": "Be polite.",
    "new.md": "Be polite, and solve the problem.",
    "support.md": "Be polite.",
    "traces.jsonl": boxQueries(8).map(({ question }) =>
      JSON.stringify({ input: { messages: [{ role: "user", content: question }] }, output: "Hm." })
    ).join("\n"),
    "promptfooconfig.yaml": JSON.stringify({
      defaultTest: { assert: [{ type: "contains", value: "nails" }] },
      tests: boxQueries(8).map(({ question, context }) => ({ vars: { question, context } })),
    }),
    "log.jsonl": Array.from(
      { length: 40 },
      (_, n) =>
        JSON.stringify({
          request_id: n,
          user_id: n,
          variant: n % 2 ? "new" : "control",
          stars: 1 + n % 5,
        }),
    ).join("\n"),
    "results.json": [0, 1, 2, 3].map((n) => ({
      query_id: n >> 1,
      version: `v${n % 2 + 1}`,
      score: n / 4,
    })),
  });
  // A copy, since an app's project is the repository around it, and the outputs go into this one.
  cpSync(join(PACKAGE_ROOT, "data"), workspace.path("data"), { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: workspace.folder, stdio: "pipe" });
  git("init", "--initial-branch=main");
  git("add", "support.md");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add a prompt");
  workspace.write("support.md", "Be polite, and solve the problem.");
  return workspace;
}

/** Those that need a queue, the Batch API or a local model have tests of their own. */
const OWN_TESTS = /--queue|--batch|local:/;

for (const page of PAGES) {
  Deno.test(`the examples of ${page} run`, async () => {
    using workspace = readersFolder();
    await using server = fakeServer(({ isJudge }) =>
      isJudge ? '{"score": 1, "winner": "tie"}' : "The box holds nails."
    );
    const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: server.url };
    const succeeds = async (example, command, args) => {
      const options = { args, env, cwd: workspace.folder, stdout: "piped", stderr: "piped" };
      const { code, stderr } = await exitOf(new Deno.Command(command, options).spawn());
      assert.equal(code, 0, `${example}\n${stderr}`);
    };
    const deno = ["run", "-A", "--config", join(PACKAGE_ROOT, "deno.json")];

    for (const line of blocksOf(page, "sh").join("").replaceAll("\\\n", "").split("\n")) {
      const flags = /^(?:deno task ab|promptab)( .*|)$/.exec(line)?.[1];
      if (flags === undefined || OWN_TESTS.test(flags)) continue;
      const script = `"$@"${flags.replace(/https?:\S+/g, server.url)}`;
      await succeeds(line, "bash", [
        "-c",
        script,
        "-",
        Deno.execPath(),
        ...deno,
        join(PACKAGE_ROOT, "lib/cli.ts"),
      ]);
    }
    for (const code of blocksOf(page, "ts")) {
      workspace.write("example.ts", code);
      await succeeds(code, Deno.execPath(), [...deno, "--check", "example.ts"]);
    }
    for (const settings of blocksOf(page, "yaml").map((code) => parseYaml(code, page))) {
      await checkSettings(settings, workspace.folder, (key) => `${page}: ${key}`);
    }
  });
}

Deno.test("every link leads to a file, and to a heading in it", () => {
  const anchorOf = (heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      assert.ok(existsSync(join(PACKAGE_ROOT, target)), `${page}: ${link}`);
      const anchors = anchor &&
        [...read(target).matchAll(/^#+ (.*)/gm)].map(([, text]) => anchorOf(text));
      assert.ok(!anchor || anchors.includes(anchor), `${page}: ${link}`);
    }
  }
});

Deno.test("every setting is documented", () => {
  const text = read("docs/reference.md");
  for (const key of Object.keys(SETTINGS.shape).filter((key) => key !== "queries")) {
    assert.match(text, new RegExp(`\`(--)?${dashed(key)}[\` :]`));
  }
});
