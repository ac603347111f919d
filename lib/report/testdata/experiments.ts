/** Made-up experiments for the reports' tests. */
import { RowSurvey } from "../../stages/analyze/survey.ts";
import { decideTable } from "../../stats/decide.ts";
import { tellingQueries } from "../facts.ts";

export const HOSTILE = `</script><img src="x" onerror="globalThis.hacked=1"><!-- @octocat #12 ` +
  "[a](http://a.test) www.a.test | *b* `c` $x$ \u001b[2J\u0000 &amp;";

/** A model-written answer, longer than a phone's screen. */
export const MARKDOWN = `## Your refund

We will pay it **today**, and it arrives within DAYS days.

| Step | Days |
| ---- | ---: |
| Bank |    2 |

${"- Keep the receipt until the money has arrived.\n".repeat(25)}
<img src=x onerror=alert(1)> ![x](http://127.0.0.1:9/x.png) [here](http://127.0.0.1:9/)`;

/** A picture of one pixel, and a PDF of one blank page. */
export const FILES = {
  "dot.gif": Uint8Array.fromBase64("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
  "bill.pdf": new TextEncoder().encode(`%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 200 200]>> endobj
trailer <</Root 1 0 R>>`),
};

/** `cells(query, version, round)` gives a row's columns, or null to leave the row out. */
export function rowsOf(cells, { queries = 60, versions = ["v1", "v2"], rounds = 1 } = {}) {
  const rows = [];
  for (let query = 0; query < queries; query++) {
    for (let round = 1; round <= rounds; round++) {
      versions.forEach((version, at) => {
        const own = cells(query, at, round);
        if (own) rows.push({ query_id: `q${query}`, version, round, ...own });
      });
    }
  }
  return rows;
}

/** What the analyze stage hands to the reports. */
export function inputOf(rows, options = {}, facts = {}) {
  const survey = new RowSurvey(options);
  rows.forEach(survey.add);
  const { table } = survey;
  const { versions, look, promptLengths, labelsInLooks, earlierTries } = options;
  const run = { versions, look, promptLengths, labelsInLooks, earlierTries };
  const verdict = decideTable(table, survey.options(run));
  const telling = tellingQueries(table, verdict);
  const byQuery = Map.groupBy(rows.filter((row) => telling.has(row.query_id)), (r) => r.query_id);
  const examples = [...byQuery].map(([id, own]) => {
    const { question, context, category, ground_truth } = own[0];
    return { query: { id, question, context, category, ground_truth }, rows: own };
  });
  const totalQueries = table.queryIds.length;
  return { verdict, table, facts: { name: "example", examples, totalQueries, ...facts } };
}

/** v2 is better, but for q7 and, by less, q3. */
export function winningCells(query, version, round) {
  const wobble = (query * 7 + round * 3) % 11 === 0 ? 0.1 : 0;
  const regression = { 3: 0.4, 7: 0 }[query];
  return {
    question: `When does shop ${query} open?`,
    context: `Shop ${query} opens at eight.`,
    category: ["direct", "inference", "unanswerable"][query % 3],
    answer: version === 0 ? `Shop ${query} opens at nine.` : `Shop ${query} opens at eight.`,
    faithfulness: version === 0 ? 0.5 + (query % 3) / 10 + wobble : regression ?? 0.9 + wobble,
    faithfulness_reason: version === 0 ? "The hour is wrong." : "It is in the context.",
    cost: (100 - 20 * version + query % 10) / 1e6,
    prompt_tokens: 200,
    completion_tokens: 20 + query % 5,
    latency_sec: 0.5 + query % 4 / 10,
  };
}
