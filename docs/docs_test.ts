/** Runs the examples in the README and the docs, against a loopback server. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { parseYaml } from "../lib/tables/yaml.ts";
import { checkSettings } from "../lib/experiment/load_settings.ts";
import { dashed, SETTINGS } from "../lib/experiment/settings.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { BOX_PROMPTS, boxQueries, exitOf, Workspace } from "../lib/testing/workspace.ts";

const PAGES = [
  "README.md",
  ...[...Deno.readDirSync(join(PACKAGE_ROOT, "docs"))].map(({ name }) => `docs/${name}`)
    .filter((name) => name.endsWith(".md")),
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
    "prompts/current.txt": BOX_PROMPTS.promptV1,
    "labelled.csv": csv(
      boxQueries(8).map((query, n) => ({ ...query, answer: "Nails.", faithful: n % 2 })),
    ),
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
  Deno.symlinkSync(join(PACKAGE_ROOT, "data"), workspace.path("data"));
  return workspace;
}

/** Those that need a queue, the Batch API or a local model have tests of their own. */
const OWN_TESTS = /--queue|--batch|local:/;

for (const page of PAGES) {
  Deno.test(`the examples of ${page} run`, async () => {
    using workspace = readersFolder();
    await using server = fakeServer(({ isJudge }) => isJudge ? "1" : "The box holds nails.");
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
      if (!settings.jobs) {
        await checkSettings(settings, workspace.folder, (key) => `${page}: ${key}`);
      }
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
  const text = read("docs/commands.md");
  for (const key of Object.keys(SETTINGS.shape).filter((key) => key !== "queries")) {
    assert.match(text, new RegExp(`\`(--)?${dashed(key)}\``));
  }
});
