/** Writes the reports of an experiment. The same input gives the same bytes. */
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomically } from "../tables/write.ts";
import { type Chart, heading } from "./blocks.ts";
import { CHART_NAMES } from "./charts/mod.ts";
import { fitsPng, toPng } from "./charts/png.ts";
import { toMarkdown } from "./markdown.ts";
import { toPage } from "./page/page.ts";
import { type ReportInput, reportSections } from "./report.ts";
import { summaryBlocks } from "./summary.ts";

/** The charts that get pasted into chats and slides. A PNG takes far longer to make than an SVG. */
const ALSO_AS_PNG = ["difference", "metric_box", "cost_box"];

function linkedFile({ name, svg }: Chart): string {
  return `chart_${name}.${ALSO_AS_PNG.includes(name) && fitsPng(svg) ? "png" : "svg"}`;
}

/** Brings one chart's files up to date, or removes them if this report has no such chart. */
async function updateChart(outDir: string, name: string, chart?: Chart): Promise<void> {
  const [svgPath, pngPath] = ["svg", "png"].map((type) => join(outDir, `chart_${name}.${type}`));
  const onDisk = existsSync(svgPath) ? await readFile(svgPath, "utf8") : null;
  if (onDisk !== chart?.svg) {
    // The PNG is removed first, so that a PNG on disk always matches the SVG beside it.
    await rm(pngPath, { force: true });
    await (chart ? writeAtomically(svgPath, chart.svg) : rm(svgPath, { force: true }));
  }
  if (chart && ALSO_AS_PNG.includes(name) && !existsSync(pngPath)) {
    const png = await toPng(chart.svg);
    if (png) await writeAtomically(pngPath, png);
  }
}

/** Writes `ab_test_results.md`, `ab_test_report.md` with its charts, and `report.html`. */
export async function writeReports(outDir: string, input: ReportInput): Promise<void> {
  const sections = await reportSections(input);
  const blocks = Object.values(sections).flat();
  const charts = blocks.filter((block) => block.type === "chart");
  const title = `A/B test: ${input.facts.name}`;
  const write = (name: string, text: Iterable<string>) => writeAtomically(join(outDir, name), text);
  await Promise.all([
    write(
      "ab_test_results.md",
      toMarkdown([heading(title), ...summaryBlocks(input, { quoteErrors: false })]),
    ),
    write("ab_test_report.md", toMarkdown([heading(title, 1), ...blocks], linkedFile)),
    write("report.html", toPage(title, sections, input)),
    ...CHART_NAMES.map((name) => updateChart(outDir, name, charts.find((c) => c.name === name))),
  ]);
}
