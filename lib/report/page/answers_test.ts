import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { runAbTest } from "../../mod.ts";
import { fakeServer } from "../../testing/server.ts";
import { Workspace } from "../../testing/workspace.ts";
import { testInBrowsers } from "../testdata/browser.ts";
import { FILES, rowsOf, winningCells } from "../testdata/experiments.ts";
import { reportPage } from "../testdata/pages.ts";

const plain = (query) => ({ question: `Question ${query}?`, answer: "Fine.", faithfulness: 0.5 });

/** Rows that are all alike, but for `odd["<query> <version> <round>"]`, or one without the round. */
const rowsWith = (odd, options, usual = {}) =>
  rowsOf((query, v, round) => ({
    ...plain(query),
    ...usual,
    ...odd[`q${query} v${v + 1}`],
    ...odd[`q${query} v${v + 1} ${round}`],
  }), { queries: 10, ...options });

testInBrowsers("the answers of report.html", async (browser, test) => {
  using page = reportPage(browser);
  const { show, choose, ids } = page;
  const { texts, evaluate, until } = browser;

  await test.step("a loss on any metric with a direction is a regression", async () => {
    const usual = {
      ...{ ground_truth: "Fine", correctness: 1, latency_sec: 1 },
      ...{ toxic: 0.5, toxic_scale: "rubric 0:1 lower", hops: 2 },
      hops_scale: "measurement none either",
    };
    const odd = {
      "q1 v2": { answer: "I don't know.", faithfulness: 1, correctness: 0 },
      "q2 v2": { faithfulness: 0.9, toxic: 0.7 },
      "q3 v2": { toxic: 0, hops: 1, latency_sec: 9 },
      "q4 v1": { correctness: 0, hops: null },
      "q4 v2": { answer: "I don't know.", faithfulness: 1, correctness: 0 },
      "q5 v1": { faithfulness_label: 1 },
      "q5 v2": { faithfulness_label: 0.9 },
    };
    await show(rowsWith(odd, {}, usual), { metric: "faithfulness" });
    assert.deepEqual(await choose({ filter: "worse" }), ["q1", "q2", "q5"]);
    assert.deepEqual(await texts(".query:first-child .change"), [
      "correctness -1.000",
      "answered -100%",
      "faithfulness +0.500, by not answering",
    ]);
    assert.deepEqual(await texts(".query:first-child .good"), []);
    assert.ok((await texts(".answer .tag")).includes("faithfulness by a person 0.900"));
    assert.deepEqual(await choose({ metric: "toxic" }), ["q2"]);
    assert.deepEqual(await choose({ metric: "answering" }), ["q1", "q4"]);
    assert.deepEqual(await choose({ metric: "hops" }), ["q3"]);
    assert.deepEqual(await texts("[name=filter] :checked"), ["Went down (1)"]);
    assert.deepEqual(await choose({ metric: "", filter: "unscored" }), []);
    assert.deepEqual(await choose({ filter: "better" }), ["q3"]);
    assert.deepEqual(await choose({ metric: "faithfulness" }), ["q2"]);
    assert.equal((await choose({ filter: "all", metric: "latency_sec", order: "worst" }))[0], "q3");
    assert.equal((await choose({ metric: "toxic" }))[0], "q2");
    assert.equal((await choose({ order: "best" }))[0], "q3");
  });

  await test.step("with no ground truth, a new refusal is a regression", async () => {
    await show(rowsWith({ "q6 v2": { answer: "I don't know.", faithfulness: 1 } }));
    assert.deepEqual(await choose({ filter: "worse" }), ["q6"]);
  });

  await test.step("every filter is of the chosen version, which stands by the baseline", async () => {
    const odd = (v, first) => ({
      [`q${first} ${v} 1`]: { faithfulness: 0 },
      [`q${first + 1} ${v}`]: { answer: null, error: "500", faithfulness: null, tone: null },
      [`q${first + 2} ${v}`]: { answer: "I don't know." },
      [`q${first + 3} ${v}`]: { finish_reason: "length" },
      [`q${first + 4} ${v}`]: { tone: null, tone_reason: "The judge timed out." },
      [`q${first + 5} ${v}`]: { evaded: 1 },
      [`q${first + 6} ${v}`]: { tone: null, tone_applies: 0 },
    });
    const shape = { queries: 21, versions: ["v1", "v2", "v3"], rounds: 2 };
    const usual = { tone: 1, tone_scale: "rubric 0:1 higher" };
    await show(rowsWith({ ...odd("v1", 0), ...odd("v2", 7), ...odd("v3", 14) }, shape, usual), {
      metric: "faithfulness",
    });
    const places = {
      flipped: [0],
      unscored: [1, 4],
      unanswered: [1, 2, 3, 5],
      declined: [2],
      cut: [3],
      evaded: [5],
    };
    for (const [at, challenger] of shape.versions.entries()) {
      for (const [filter, offsets] of Object.entries(places)) {
        const expected = offsets.map((offset) => `q${7 * at + offset}`);
        assert.deepEqual((await choose({ challenger, filter })).sort(), expected.sort(), filter);
      }
    }
    assert.deepEqual(await texts(".query > .sides .version"), ["v1", "v3"]);
    assert.equal((await choose({ challenger: "" })).length, 3);
    await choose({ filter: "worse", challenger: "v1" });
    assert.deepEqual(await texts("[name=filter] :checked"), ["All queries (21)"]);
  });

  await test.step("the address holds the view, through Back, Forward and a link", async () => {
    await show(rowsOf(winningCells));
    const shown = async () => [await texts("[name=filter] :checked"), await ids()];
    await choose({ filter: "worse" });
    const worse = await shown();
    assert.deepEqual(worse, [["Got worse (2)"], ["q7", "q3"]]);
    await choose({ category: "inference", search: "shop 7 & co" });
    await evaluate(`history.go(-2)`);
    await until(`document.forms[0].category.value === ""`);
    assert.deepEqual(await shown(), worse);
    await evaluate(`history.forward()`);
    await until(`document.querySelectorAll(".query").length === 1`);

    const top = (id) => `Math.abs(document.getElementById("${id}").getBoundingClientRect().top)`;
    await evaluate(`document.querySelector("nav a[href^='#scores']").click()`);
    await until(`${top("scores")} < 100`);
    assert.deepEqual(await ids(), ["q7"]);
    await evaluate(`document.querySelector("nav a:last-child").click()`);
    await until(`location.hash.startsWith("#answers")`);
    const address = await evaluate("location.href");
    assert.ok(address.endsWith("#answers?filter=worse&category=inference"));
    await browser.open(address, { height: 400 });
    assert.deepEqual(await ids(), ["q7"]);
    assert.ok(await evaluate(top("answers")) < 100);
    await browser.open(address.replace(/\?.*/, "?filter=gone&challenger=%zz&order"));
    assert.deepEqual(await texts("#count"), ["Showing 20 of 60 queries"]);
    await evaluate(`location.hash = "#answers?category=gone"`);
    await until(`document.getElementById("count").textContent === "No query matches."`);
    await evaluate(`history.back()`);
    await until(`document.querySelector(".query")`);
    page.assertQuietAndOffline();
  });

  await test.step("it is searched and paged by keyboard", async () => {
    await evaluate(`document.getElementById("more").focus()`);
    await browser.press("Enter");
    assert.equal((await ids()).length, 40);
    assert.equal((await texts(".query:nth-child(21):focus")).length, 1);
    await browser.press("/");
    await browser.type("SHOP 42");
    assert.deepEqual(await ids(), ["q42"]);
    await evaluate("history.back()");
    await until(`document.forms[0].search.value === ""`);
  });

  await test.step("a search puts an exact id first, and looks in claims and steps", async () => {
    const steps = [{ tool: "weather", arguments: { city: "Tromsø" } }, "Thinking it over."];
    const claims = [{ statement: "Penguins can fly.", supported: false }];
    await show(rowsWith({
      "q2 v2": { faithfulness: 1, steps: JSON.stringify(steps) },
      "q3 v2": { faithfulness_claims: JSON.stringify(claims), steps: "not a list" },
    }, { queries: 300 }));
    assert.equal((await choose({ search: " Q2 " }))[0], "q2");
    assert.deepEqual(await texts(".answer details:not([open])"), [
      `2 steps1. tool: weather\n    arguments: {"city":"Tromsø"}\n2. Thinking it over.`,
    ]);
    assert.deepEqual(await choose({ search: "penguins" }), ["q3"]);
    assert.deepEqual(await choose({ search: "tromsø" }), ["q2"]);
    assert.deepEqual(await texts("details[open] summary"), ["2 steps"]);
  });

  await test.step("a search is of the chosen version, and finds an id that a filter hides", async () => {
    const odd = { "q1 v2": { answer: "A walrus." }, "q2 v3": { answer: "A walrus." } };
    await show(rowsWith(odd, { versions: ["v1", "v2", "v3"] }));
    assert.deepEqual(await choose({ challenger: "v3", search: "walrus" }), ["q2"]);
    assert.deepEqual(await choose({ challenger: "" }), ["q1", "q2"]);
    assert.deepEqual(await choose({ challenger: "v2", filter: "worse", search: "q5" }), ["q5"]);
  });

  await test.step("two answers that are alike have their differences marked, and no others", async () => {
    await show(rowsWith({
      "q1 v1": { answer: "Ответь кратко, как можно скорее: 河流" },
      "q1 v2": { answer: "Ответь подробно, как можно скорее: 河水" },
      "q2 v2": { answer: "Something else: 2 * 3 * 4." },
      "q3 v2": { answer: "- **Bold** words" },
    }));
    assert.deepEqual(await texts("mark"), ["кратко", "流", "подробно", "水"]);
    assert.deepEqual(await texts(".answer :is(em, strong, .source)"), ["Bold", "- **Bold** words"]);
  });

  await test.step("a query's chat and files are shown, and the page holds each file once", async () => {
    using workspace = new Workspace();
    for (const [name, bytes] of Object.entries(FILES)) {
      Deno.writeFileSync(workspace.path(name), bytes);
    }
    const history = [{ role: "user", content: "Hello" }, { role: "assistant", content: "Yes?" }];
    const scan = Object.keys(FILES);
    workspace.write(
      "bills.json",
      [1, 2].map((n) => ({ history, ticket: `Bill ${n}`, shop: "Acme", scan, ground_truth: "7" })),
    );
    await using server = fakeServer(() => "7");
    const versionOf = (content) => ({
      messages: [{ history: "history" }, { role: "user", content }],
    });
    const { out } = await runAbTest({
      queriesFile: workspace.path("bills.json"),
      versions: { a: versionOf("{ticket}"), b: versionOf("Read {ticket}") },
      attach: "scan",
      model: "gpt-4o-mini",
      baseUrl: server.url,
      out: workspace.path("out"),
      quiet: true,
    });
    await browser.open(`${out}/report.html`);
    assert.deepEqual(
      await texts(".query:first-child > .input > div > .label"),
      ["scan", "scan", "ticket", "user", "assistant", "expected"],
    );
    assert.deepEqual(await texts(".query:first-child > .input > details .label"), ["shop"]);
    await until(`[...document.images].filter((image) => image.naturalWidth).length === 2`);
    assert.equal(workspace.read("out/report.html").match(/;base64,(R0lG|JVBE)/g).length, 2);
    page.assertQuietAndOffline();
  });

  await test.step("a log's inputs are what no version has a part in", async () => {
    const cells = (query, v) => ({
      ...{ output: "Same.", shop: `Shop ${query}`, helpful: 1, helpful_reason: "Good." },
      ...{ human: query === 1 ? v : 1, steps: "[]", latency_sec: 1 },
    });
    await show(rowsOf(cells, { queries: 8 }), { metric: "helpful" });
    assert.deepEqual(await texts(".query > .input .label"), Array(8).fill("shop"));
    assert.deepEqual(await texts(".query:first-child .answer .label"), [
      ...["human", "On helpful"],
      ...["human", "On helpful"],
    ]);
  });

  await test.step("a split lists its worst answers first", async () => {
    const rows = rowsOf((query, v) => query % 2 === v && winningCells(query, v, 1));
    await show(
      rows.map(({ version, answer, ...row }) => ({ ...row, arm: version, output: answer })),
    );
    assert.deepEqual(await texts(".query:first-child .label"), [
      "question",
      "context",
      "On faithfulness",
    ]);
    assert.equal((await ids())[0], "q7");
    assert.deepEqual(await texts("[name=order] option"), ["Worst first", "Best first"]);
    await choose({ challenger: "v1" });
    assert.deepEqual(await texts("#count"), ["Showing 20 of 30 queries"]);
  });

  await test.step("a large run keeps its failures, and says what it left out", async () => {
    const filler = " word".repeat(500);
    const cells = (query, v) => ({
      ...plain(query),
      answer: `n${query}.${filler} The end.`,
      ...v && query % 2000 === 1999 && { answer: null, error: "500", faithfulness: null },
    });
    await show(rowsOf(cells, { queries: 6000 }));
    assert.ok(statSync(page.path).size < 22e6);
    const notes = (await texts("#answers > p")).join(" ");
    assert.match(
      notes,
      /holds 5,003 of the 6,000 queries: all 3 on which a call or a scorer failed/,
    );
    assert.match(notes, /Texts of over 1,\d+ characters are shortened/);
    assert.match(
      (await texts(".answer .text"))[0],
      /\[… [\d,]+ characters left out …\].* The end\.$/,
    );
    assert.deepEqual(await choose({ filter: "unscored" }), ["q1999", "q3999", "q5999"]);
    assert.deepEqual(await choose({ challenger: "v1", filter: "all", search: "n5999." }), [
      "q5999",
    ]);
  });
});
