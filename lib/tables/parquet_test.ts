import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { refused, saved } from "./_test_files.ts";
import { readTable } from "./read.ts";

const fixture = (name) => fileURLToPath(new URL(`testdata/${name}.parquet`, import.meta.url));

async function records(path, limits = {}) {
  const options = { vocabulary: new Map(), maxBytes: 2 ** 20, maxRows: 1000, ...limits };
  return (await Array.fromAsync(readTable(path, options))).flatMap(({ header, rows }) =>
    rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])))
  );
}

for (const codec of ["snappy", "gzip", "zstd", "brotli", "lz4"]) {
  Deno.test(`Parquet that pandas packed with ${codec} gives what JSON would`, async () => {
    assert.deepEqual(await records(fixture(codec)), [
      {
        id: "9007199254740993",
        text: "Вес?",
        score: 0.1,
        day: "2024-03-15",
        spans: { at: [0, 5] },
      },
      { id: 2, text: null, score: null, day: null, spans: { at: [] } },
    ]);
  });
}

Deno.test("Parquet that is damaged, or past a limit, is refused", async () => {
  const bytes = Deno.readFileSync(fixture("snappy"));
  await refused(records(saved("cut.parquet", bytes.slice(0, -9))), /not a Parquet file/);
  await refused(records(saved("empty.parquet", "")), /not a Parquet file/);
  await refused(records(saved("hole.parquet", bytes.fill(255, 4, 200))), /damaged/);
  await refused(records(fixture("gzip"), { maxRows: 1 }), /limit of 1 rows/);
  await refused(records(fixture("repeated")), /1 MB unpacked/);
});
