/** The report's section on a classifier's classes, and an extractor's fields. */
import type { ClassResult, Verdict } from "../../stats/verdict.ts";
import { formatCount, formatScore, truncate } from "../../text/format.ts";
import { type Block, heading, paragraph, table } from "../blocks.ts";

/** The report shows at most this many classes. `verdict.json` has them all. */
const MOST_CLASSES = 40;
const MOST_IN_A_MATRIX = 12;

const short = (name: string) => truncate(name, 40);

/** The names of the largest classes, in the verdict's own order. */
function largest(classes: ClassResult[], count: number): string[] {
  return classes.toSorted((a, b) => b.answers - a.answers).slice(0, count)
    .map(({ name }) => name).sort();
}

function confusionMatrix(classes: ClassResult[], version: string, names: string[]): Block {
  const rows = classes.filter(({ name }) => names.includes(name)).map(
    ({ name, answers, given }) => {
      const counts = names.map((other) => Object.hasOwn(given, other) ? given[other] : 0);
      const rest = counts.reduce((left, count) => left - count, answers);
      return [short(name), ...[...counts, rest].map(formatCount)];
    },
  );
  return table([`${version}: right class`, ...names.map(short), "Anything else"], rows);
}

function classes({ order, versions, baseline }: Verdict): Block[] {
  const all = versions[baseline].classes;
  if (all.length === 0) return [];
  const rows = largest(all, MOST_CLASSES).flatMap((shown) =>
    order.map((version, at) => {
      const { answers, precision, recall, f1 } = versions[version].classes
        .find(({ name }) => name === shown)!;
      const figures = [precision, recall, f1].map((value) => formatScore(value));
      return [at === 0 ? short(shown) : "", version, formatCount(answers), ...figures];
    })
  );
  const part = (most: number) =>
    all.length > most
      ? ` These are the largest ${most} of ${formatCount(all.length)} classes.`
      : "";
  return [
    heading("Classes"),
    paragraph(
      "Precision is how often an answer that gives the class is right. Recall is how many of the ",
      "class's queries get it. F1 is their harmonic mean.",
      part(MOST_CLASSES),
    ),
    table(["Class", "Version", "Answers", "Precision", "Recall", "F1"], rows),
    paragraph(
      "In a confusion matrix, a row is the right class, and a column the class that was given.",
      part(MOST_IN_A_MATRIX),
    ),
    ...order.map((name) =>
      confusionMatrix(versions[name].classes, name, largest(all, MOST_IN_A_MATRIX))
    ),
  ];
}

function fields({ order, versions, baseline }: Verdict): Block[] {
  const paths = Object.keys(versions[baseline].fields);
  if (paths.length === 0) return [];
  return [
    heading("Fields"),
    paragraph("The share of answers that have each field of the JSON right."),
    table(
      ["Field", ...order],
      paths.map((
        path,
      ) => [short(path), ...order.map((name) => formatScore(versions[name].fields[path]))]),
    ),
  ];
}

export function classBlocks(verdict: Verdict): Block[] {
  return [...classes(verdict), ...fields(verdict)];
}
