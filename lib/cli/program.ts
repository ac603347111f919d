/** The commands and their flags. The stages are imported lazily, so that `--help` is quick. */
import { Command, CommanderError, Option, type OptionValues } from "npm:commander@15.1.0";
import manifest from "../../deno.json" with { type: "json" };
import { InputError } from "../errors.ts";
import { PACKAGE_ROOT } from "../experiment/folders.ts";
import { dashed, SETTING_GROUPS } from "../experiment/settings.ts";
import type { StageName } from "./commands.ts";
import { printError } from "./errors.ts";

const COMMANDS = {
  prep: "check the settings, queries and prompts, and print the plan",
  run: "ask every version",
  judge: "score the answers, or those in --results",
  analyze: "give the verdict on the scores, or on those in --results",
  noise: "run one prompt against itself: its noise floor, and the bar to clear",
  plan: "the smallest visible gain, the queries needed and the cost",
  history: "every try so far, or a verdict between two with --compare",
  label: "label answers blind, on a local page, so that your labels decide",
  calibrate: "measure a judge against your labels",
} as const;

/** The settings that `--help` shows without `--all`. A command's help adds that command's own. */
const EVERYDAY = new Set([
  "queriesFile",
  "promptV1",
  "promptV2",
  "systemV1",
  "systemV2",
  "attach",
  "model",
  "baseUrl",
  "criterion",
  "judgeModel",
  "metric",
  "baseline",
  "require",
  "budget",
  "out",
  "results",
]);

/** Deno preloads every `import()` of a literal path, which took a quarter of the time of `--help`. */
function importLazily<Module>(path: string): Promise<Module> {
  return import(path);
}

function program(args: string[]): Command {
  const commands = () => importLazily<typeof import("./commands.ts")>("./commands.ts");
  const root = new Command("promptab")
    .description(
      "Is the new prompt really better, or is it noise? With no command it runs prep, run, " +
        "judge and analyze; with no arguments, on the bundled example.",
    )
    .version(manifest.version)
    .option("--all", "with --help: every flag")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError() {} })
    .exitOverride();
  for (const [heading, settings] of Object.entries(SETTING_GROUPS)) {
    for (const [key, schema] of Object.entries(settings)) {
      const { value, help } = schema.meta() ?? {};
      if (!help) continue;
      const option = new Option(`--${dashed(key)}${value && ` <${value}>`}`, `${help}`);
      if (key === "results") option.argParser((path, earlier: string[] = []) => [...earlier, path]);
      const isShown = args.includes("--all") || EVERYDAY.has(key) ||
        `${help}`.startsWith(`${args[0]}:`);
      root.addOption(option.helpGroup(`${heading}:`).hideHelp(!isShown));
    }
  }

  function flags(): OptionValues {
    const { all, ...settings } = root.opts();
    if (all) throw new InputError("--all goes with --help.");
    return settings;
  }
  const stage = (command: Command, name: StageName): Command =>
    command.argument("[settings.yaml]", "a settings file, whose keys are these flags")
      .action(async (settingsFile?: string) => {
        Deno.exitCode = await (await commands()).runCommand(name, { ...flags(), settingsFile });
      });
  stage(root, "all");
  for (const [name, help] of Object.entries(COMMANDS)) {
    stage(root.command(name).description(help), name as StageName);
  }
  root.command("init").description("write a starter experiment").argument("[folder]")
    .addOption(
      new Option("--app <KIND>", "test your own app").choices(["python", "node", "service"]),
    )
    .action(async (folder: string | undefined, { app }) =>
      await (await commands()).initCommand(folder, app)
    );
  root.command("worker").description("answer calls from --queue, with this machine's key or model")
    .action(async () =>
      await (await importLazily<typeof import("./worker.ts")>("./worker.ts")).work(flags())
    );
  return root;
}

/** Carries out a command, and sets the exit status. */
export async function main(args: string[]): Promise<void> {
  // `deno task` moves to the project's root, but the user's paths start where they typed them.
  const typedIn = Deno.env.get("INIT_CWD");
  if (typedIn && Deno.cwd() === PACKAGE_ROOT) Deno.chdir(typedIn);
  const spelt = args.map((arg) =>
    arg.replace(/^--\w+(?==|$)/, (flag) => flag.replaceAll("_", "-"))
  );
  const json = args.includes("--json");
  try {
    await program(args).parseAsync(spelt, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) Deno.exit(printError(error, json));
    if (error.exitCode === 0) return;
    Deno.exit(printError(new InputError(error.message.replace(/^error: /, "")), json));
  }
}
