/**
 * Measures the judges' prompts on any model, also one that no server offers.
 *
 *   judge.ts export DIR REQUESTS [--each N] [--skip N]   writes the product's own requests, with no label
 *   judge.ts score DIR REPLIES [--each N] [--skip N]     holds the replies to the labels
 *
 * DIR is as in labelled_sets.ts. Of each file it takes N answers that code does not score, in a fixed
 * random order, after skipping some. A request is `{ id, system, user }`, and a reply `{ id, reply }`
 * with the JSON object that the request asks for.
 */
import { parseArgs } from "node:util";
import { hashOf } from "../lib/hash.ts";
import type { Row } from "../lib/mod.ts";
import {
  type LabelledSet,
  printTable,
  readLines,
  readSets,
  saysYes,
  scored,
  share,
} from "./labelled_sets.ts";

const { positionals: [command, folder, file, ...names], values } = parseArgs({
  allowPositionals: true,
  options: { each: { type: "string", default: "10" }, skip: { type: "string", default: "0" } },
});
if (!file || !["export", "score"].includes(command)) {
  throw new Error("Usage: judge.ts export|score DIR FILE [--each N] [--skip N] [NAME…]");
}
const idOf = (material: string): string => hashOf(material).slice(0, 6);

async function sampleOf({ rows, metric }: LabelledSet): Promise<Row[]> {
  const offline = metric === "correctness" ? await scored(rows, metric) : [];
  const open = rows.filter((_, i) =>
    metric !== "correctness" || offline[i].correctness_by === "words"
  );
  const order = (row: Row): string => hashOf(row.query_id, row.version);
  // A set with too few answers to skip that many gives its last ones.
  const end = Number(values.skip) + Number(values.each);
  return open.sort((a, b) => order(a) < order(b) ? -1 : 1).slice(0, end).slice(-values.each);
}

if (command === "export") {
  const requests = new Map<string, string>();
  for (const set of readSets(folder, names)) {
    await scored(await sampleOf(set), set.metric, (system, user) => {
      requests.set(user, JSON.stringify({ id: idOf(user), system, user }));
      return { score: 0, stance: "answers" };
    });
  }
  Deno.writeTextFileSync(file, [...requests.values()].join("\n") + "\n");
  console.log(`Wrote ${requests.size} requests.`);
} else {
  const replies = new Map(
    readLines<{ id: string; reply: object }>(file).map(({ id, reply }) => [id, reply]),
  );
  const table = [];
  for (const set of readSets(folder, names)) {
    const { name, metric } = set;
    const rows = await sampleOf(set);
    const judged = await scored(rows, metric, (_, user) => {
      if (replies.has(idOf(user))) return replies.get(idOf(user))!;
      console.error(`${file} has no reply to request ${idOf(user)}.`);
      Deno.exit(1);
    });
    const offline = await scored(rows, metric);
    const agreeing = (scores: Row[]): Row[] =>
      rows.filter(({ label }, i) =>
        Number(saysYes(scores[i], metric, scores === judged)) === label
      );
    const [byModel, byWords] = [judged, offline].map(agreeing);
    for (const row of rows.filter((row) => !byModel.includes(row))) {
      const { query_id, version, label } = row;
      const reason = judged[rows.indexOf(row)][`${metric}_reason`];
      console.log(JSON.stringify({ name, query_id, version, label, reason }));
    }
    table.push([
      name,
      metric,
      share(byModel.length, rows.length),
      share(byWords.length, rows.length),
    ]);
  }
  printTable(["Set", "Label", "The model agrees", "Words agree"], table);
}
