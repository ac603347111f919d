import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The first of these programs that is on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = Deno.env.get("PATH")!.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** A test is skipped when its program is missing, except in CI, where it must run. */
export function needs(program: string | undefined): { ignore: boolean } {
  return { ignore: !program && Deno.env.get("CI") !== "true" };
}

/** Resolves once these processes have ended, and throws if one runs on. */
export async function untilEnded(pids: number[]): Promise<void> {
  for (let tries = 0;; tries++) {
    const args = ["-o", "stat=,args=", "-p", pids.join()];
    const listed = new TextDecoder().decode(
      (await new Deno.Command("ps", { args }).output()).stdout,
    );
    // An orphan that has ended stays listed until the system's first process collects it.
    if (!/^\s*[^Z\s]/m.test(listed)) return;
    if (tries === 200) throw new Error(`Still running:\n${listed}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
