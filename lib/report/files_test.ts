import assert from "node:assert/strict";
import { existsSync, mkdtempDisposableSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COLORS } from "./charts/canvas.ts";
import { metricBoxChart } from "./charts/mod.ts";
import { toPng } from "./charts/png.ts";
import { writeReports } from "./files.ts";
import { HOSTILE, inputOf, rowsOf, winningCells } from "./testdata/experiments.ts";

const temporaryFolder = () => mkdtempDisposableSync(join(tmpdir(), "promptab-"));
const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
const whole = () => inputOf(rowsOf(winningCells, { rounds: 2 }), {}, { settings: "rounds: 2\n" });

Deno.test("the report has every section, and each chart that it links to", async () => {
  using out = temporaryFolder();
  await writeReports(out.path, whole());
  const files = contents(out.path);
  const report = files["ab_test_report.md"].toString();
  const linked = [...report.matchAll(/^!\[.*\]\((.+)\)$/gm)].map(([, name]) => name);
  assert.equal(linked.filter((name) => name in files).length, 7);
  assert.equal(files["chart_cost_box.png"].toString("latin1", 1, 4), "PNG");
  for (
    const part of ["Median", "padded paired t", "Shapiro-Wilk", "flipped", "inference", "rounds: 2"]
  ) {
    assert.ok(report.includes(part), part);
  }
  assert.ok(files["ab_test_results.md"].toString().split("\n").length < 25);
});

Deno.test("the same input writes the same bytes, and no PNG is made twice", async () => {
  using first = temporaryFolder();
  using second = temporaryFolder();
  await writeReports(first.path, whole());
  await writeReports(second.path, whole());
  assert.deepEqual(contents(first.path), contents(second.path));
  const identity = () => statSync(join(first.path, "chart_difference.png")).ino;
  const before = identity();
  await writeReports(first.path, whole());
  assert.equal(identity(), before);
});

Deno.test("a new report leaves none of the old charts, and keeps the user's files", async () => {
  using used = temporaryFolder();
  using fresh = temporaryFolder();
  await writeReports(used.path, whole());
  for (const { path } of [used, fresh]) {
    Deno.writeTextFileSync(join(path, "chart_mine.svg"), "mine");
    await writeReports(path, inputOf(rowsOf((query) => ({ faithfulness: query % 2 }))));
  }
  assert.deepEqual(contents(used.path), contents(fresh.path));
  assert.ok("chart_mine.svg" in contents(used.path));
});

Deno.test("a PNG is written only where a font has every letter", async () => {
  using out = temporaryFolder();
  const pngsOf = async (...versions) => {
    await writeReports(out.path, inputOf(rowsOf(winningCells, { versions })));
    return readdirSync(out.path).filter((name) => name.endsWith(".png"));
  };
  assert.equal((await pngsOf("قديم", "новый")).length, 3);
  // No font has a letter of the private use area.
  assert.deepEqual(await pngsOf("v1", "v2 \u{f0001}"), []);
  assert.doesNotMatch(readFileSync(join(out.path, "ab_test_report.md"), "utf8"), /\.png/);

  const { svg } = await metricBoxChart(inputOf(rowsOf(winningCells, { versions: ["旧", "新"] })));
  assert.equal(await toPng(svg, []), null);
});

const NOTO = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";

Deno.test("Chinese is drawn in the system's font", { ignore: !existsSync(NOTO) }, async () => {
  const pngOf = async (...versions) =>
    toPng((await metricBoxChart(inputOf(rowsOf(winningCells, { versions })))).svg);
  // As empty boxes, the two would look the same.
  assert.notDeepEqual(await pngOf("v1", "旧版"), await pngOf("v1", "新版"));
});

Deno.test("a version keeps its colour, whichever is the baseline", async () => {
  const rows = rowsOf(winningCells, { versions: ["v2", "v10", "old"] });
  for (const baseline of ["v2", "v10", "old"]) {
    const input = inputOf(rows, { baseline });
    const { svg } = await metricBoxChart(input);
    const names = [...svg.matchAll(/>(v2|v10|old)</g)].map(([, name]) => name);
    const colors = [...svg.matchAll(/<rect [^>]*fill="(#\w+)"/g)].map(([, color]) => color);
    assert.equal(names[0], baseline);
    assert.deepEqual(colors, names.map((name) => COLORS[["old", "v2", "v10"].indexOf(name)]));
  }
});

Deno.test("labels that the PNG's font lacks are shown by the SVG", async () => {
  using out = temporaryFolder();
  const named = (...versions) => inputOf(rowsOf(winningCells, { versions }));
  await writeReports(out.path, named("旧", HOSTILE));
  const files = contents(out.path);
  assert.match(files["ab_test_report.md"].toString(), /chart_metric_box\.svg/);
  assert.match(files["chart_metric_box.svg"].toString(), />旧</);
  assert.doesNotMatch(files["chart_metric_box.svg"].toString(), /<img|<\/script/);

  const shown = async (input) => (await metricBoxChart(input))[Symbol.for("Jupyter.display")]();
  assert.ok("image/svg+xml" in await shown(named("旧", "新")));
  assert.ok("image/png" in await shown(named("старый", "новый")));
});
