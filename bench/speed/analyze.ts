/** `analyze --results` on a service's log, beside pandas with SciPy and matplotlib. */
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { RunError } from "../../lib/errors.ts";
import { csvLines } from "../../lib/tables/csv.ts";
import { writeAtomically } from "../../lib/tables/write.ts";
import { normal, seededRandom } from "../../lib/stats/random.ts";
import { prose } from "./data.ts";
import { homeOf } from "./install.ts";
import { type Bench, measure, timeOnce } from "./measure.ts";
import { figure, printSection, target } from "./tables.ts";
import { promptab, verdictIn } from "./tools.ts";

const NARROW = ["query_id", "version", "faithfulness", "cost"];

/** Live traffic: each request has an id of its own, and went to one of two versions. */
function* logRows(count: number): Iterable<Record<string, unknown>> {
  const random = seededRandom(count);
  const answers = Array.from({ length: 5000 }, () => prose("en", 50 + 400 * random(), random));
  for (let index = 0; index < count; index++) {
    const isNew = random() < 0.5;
    const score = (isNew ? 0.71 : 0.7) + 0.2 * normal(random);
    yield {
      query_id: `req-${Math.floor(random() * 2 ** 48).toString(16)}`,
      version: isNew ? "v2" : "v1",
      faithfulness: Math.round(1000 * Math.min(1, Math.max(0, score))) / 1000,
      cost: Math.round(10_000 * Math.exp(normal(random) / 2)) / 1e8,
      answer: answers[Math.floor(random() * answers.length)],
    };
  }
}

function checkAgreement(cwd: string): void {
  const ours = verdictIn(cwd).comparisons[0].difference;
  const theirs =
    JSON.parse(Deno.readTextFileSync(join(cwd, "pandas.json"))).faithfulness.difference;
  if (Math.abs(ours - theirs) < 1e-9) return;
  throw new RunError(`promptab finds a difference of ${ours}, and pandas one of ${theirs}.`);
}

export async function analyze({ folder, runs, scale }: Bench): Promise<void> {
  const rows = Math.round(1_000_000 * scale);
  const python = join(homeOf("pandas"), "bin", "python");
  const script = join(import.meta.dirname!, "pandas_analysis.py");
  const logs = { "a narrow log": NARROW, "a log with the answers": [...NARROW, "answer"] };
  for (const [kind, columns] of Object.entries(logs)) {
    const cwd = await Deno.makeTempDir({ dir: folder });
    const path = join(cwd, "log.csv");
    await writeAtomically(path, csvLines(columns, logRows(rows)));
    const args = ["analyze", "--results", path, "--baseline", "v1", "--out", "out"];
    const ours = await measure("promptab", runs, async () => {
      // Charts that are on disk already would not be drawn again.
      await rm(join(cwd, "out"), { recursive: true, force: true });
      return await timeOnce(promptab.command(cwd, args));
    });
    const pandas = await measure(
      "pandas",
      runs,
      () => timeOnce({ argv: [python, script, path], cwd }),
    );
    checkAgreement(cwd);
    const size = `${figure(rows)} rows, ${figure(Deno.statSync(path).size / 2 ** 20)} MB`;
    printSection(`\`analyze --results\` on ${kind}: ${size}`, [ours, pandas], [
      target("promptab's time over pandas'", ours.seconds / pandas.seconds, "at most", 1.5),
      target("promptab's memory over pandas'", ours.megabytes / pandas.megabytes, "at most", 1),
    ]);
  }
}
