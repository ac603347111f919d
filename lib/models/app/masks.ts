/** An app may load `.env` files that promptab does not, and their secrets must be masked too. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { Environment } from "../../environment.ts";
import { ENV_FILE, namesIn, unlessUnreadable } from "./project_files.ts";

export type Masks = Pick<Environment, "mask" | "maskAnswer">;

/** Masks the experiment's secrets, and those in files such as `.env.local` in `folders`. */
export function withSecretsIn(folders: string[], environment: Environment): Masks {
  const all = [...new Set(folders)].flatMap((folder) =>
    // A sample that is committed holds no secret, and its words may well be part of an answer.
    namesIn(folder).filter((name) => ENV_FILE.test(name) && !/example|sample|template/.test(name))
      .flatMap((name) => unlessUnreadable(() => readFileSync(join(folder, name), "utf8")) ?? [])
  ).map((text) => new Environment(parseEnv(text) as Record<string, string>)).concat(environment);
  return {
    mask: (text) => all.reduce((rest, each) => each.mask(rest), text),
    maskAnswer: (text) => all.reduce((rest, each) => each.maskAnswer(rest), text),
  };
}
