/**
 * Times promptab beside promptfoo, evalite, a bare loop over `openai`, and pandas.
 *
 * Usage: deno task bench [SECTION…] [--no-peers] [--runs N] [--scale X]
 *   SECTION     instant, latency, small, rerun, help, large, functions, features, analyze or
 *               parts; default: all
 *   --no-peers  leaves out promptfoo and evalite
 *   --runs N    a short job takes the median of N runs after a warm-up: 5
 *   --scale X   multiplies the calls and rows, for a trial; the targets are for 1
 *
 * It needs Linux and GNU time; `analyze` needs Python 3.11; the peers need Node 22.22, a C++
 * compiler, `unshare` and `ip`. Tables go to standard output, and progress to standard error.
 */
import { cpus, release, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { InputError, RunError } from "../lib/errors.ts";
import { analyze } from "./speed/analyze.ts";
import { help, instant, large, latency, rerun, small } from "./speed/calls.ts";
import { features } from "./speed/features.ts";
import { functions } from "./speed/functions.ts";
import { install, outputOf, PACKAGES, type Peer } from "./speed/install.ts";
import { assertIsolated, rerunIsolated } from "./speed/isolation.ts";
import type { Bench } from "./speed/measure.ts";
import { parts } from "./speed/parts.ts";
import { startServer } from "./speed/server.ts";

const SECTIONS: Record<string, { run(bench: Bench): Promise<void>; peers: Peer[] }> = {
  instant: { run: instant, peers: ["promptfoo", "evalite"] },
  latency: { run: latency, peers: [] },
  small: { run: small, peers: ["promptfoo", "evalite"] },
  rerun: { run: rerun, peers: ["promptfoo"] },
  help: { run: help, peers: ["promptfoo", "evalite"] },
  large: { run: large, peers: [] },
  functions: { run: functions, peers: [] },
  features: { run: features, peers: [] },
  analyze: { run: analyze, peers: ["pandas"] },
  parts: { run: parts, peers: [] },
};

async function printSetting(peers: Peer[], needsNode: boolean): Promise<void> {
  const versions = [
    `Deno ${Deno.version.deno}`,
    ...needsNode ? [`Node ${await outputOf("node", "--version")}`] : [],
    ...new Set(peers.flatMap((peer) => PACKAGES[peer].map((pin) => pin.replace(/@|==/, " ")))),
  ];
  console.log(
    `${cpus()[0].model}, ${navigator.hardwareConcurrency} cores, ` +
      `${Math.round(totalmem() / 2 ** 30)} GB, Linux ${release()}; ` +
      `load ${Deno.loadavg()[0].toFixed(1)} at the start.\n${versions.join(", ")}.`,
  );
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: {
      "no-peers": { type: "boolean", default: false },
      runs: { type: "string", default: "5" },
      scale: { type: "string", default: "1" },
      isolated: { type: "boolean", default: false },
    },
  });
  const [runs, scale] = [Number(values.runs), Number(values.scale)];
  if (!(runs >= 1 && scale > 0)) throw new InputError("--runs and --scale take positive numbers.");
  const known = Object.keys(SECTIONS);
  const sections = (positionals.length > 0 ? positionals : known).map((name) => {
    if (known.includes(name)) return SECTIONS[name];
    throw new InputError(`${name} is no section. Choose from ${known.join(", ")}.`);
  });
  const peers = [...new Set(sections.flatMap((section) => section.peers))]
    .filter((peer) => peer === "pandas" || !values["no-peers"]);
  const withPeers = peers.includes("promptfoo");

  if (values.isolated) assertIsolated();
  else {
    await install(peers);
    if (withPeers) return await rerunIsolated(import.meta.filename!, [...Deno.args, "--isolated"]);
  }

  await printSetting(peers, withPeers);
  await using server = await startServer();
  const folder = await Deno.makeTempDir({ prefix: "promptab-bench-" });
  addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));
  Deno.addSignalListener("SIGINT", () => Deno.exit(130));
  for (const { run } of sections) await run({ server, folder, withPeers, runs, scale });
  return 0;
}

try {
  Deno.exitCode = await main();
} catch (error) {
  if (!(error instanceof InputError || error instanceof RunError)) throw error;
  console.error("error: %s", error.message);
  Deno.exitCode = 1;
}
