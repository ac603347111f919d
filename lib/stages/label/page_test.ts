import assert from "node:assert/strict";
import { label, runAbTest } from "../../mod.ts";
import { testInBrowsers } from "../../report/testdata/browser.ts";
import { FILES, MARKDOWN } from "../../report/testdata/experiments.ts";
import { labelsIn } from "../../store/labels.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, Workspace } from "../../testing/workspace.ts";
import { storedLines } from "./stored.ts";
import { labelAt } from "./testdata/labeller.ts";

const MARKUP = "<img src=x onerror=alert(1)></div><script>alert(1)</script>";
const PHONE = { width: 360, height: 640 };
const CURRENT = `document.querySelector("#card:not([hidden]) [aria-current] .text")?.textContent`;
const box = (selector) => `document.querySelector("${selector}").getBoundingClientRect()`;
const isSure = ([answer]) => +!answer.includes("Perhaps");

/** The page takes an action only once the last one's result has been seen. */
function handsOn(browser) {
  const ready = () => browser.until(`document.body.ariaBusy === "false"`);
  return {
    open: async (...where) => (await browser.open(...where), ready()),
    press: async (key) => (await browser.press(key), ready()),
    click: async (
      id,
    ) => (await browser.evaluate(`document.getElementById("${id}").click()`), ready()),
  };
}

// The keys are pressed by a rule, so these labels are model-labelled.
testInBrowsers("labelling a run whose judge favours the worse version", async (browser, test) => {
  const { evaluate, texts } = browser;
  const { open, press, click } = handsOn(browser);
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) =>
    isJudge ? `${+prompt.includes("Perhaps")}` : `${boxAnswer(prompt)} ${MARKUP}`
  );
  const options = boxOptions(workspace, server, 80);
  const filler = "It is made of pine. ".repeat(200);
  const queries = options.queries.map(({ ground_truth: _, ...query }) => (
    { ...query, context: `${filler}${query.context} ${filler}` }
  ));
  const { out, verdict } = await runAbTest({ ...options, queries, judge: "llm" });
  assert.equal(verdict.winner, "v1");
  let page = await label({ out });
  await using _ = { [Symbol.asyncDispose]: () => page.close() };
  const stored = async () =>
    labelsIn(await storedLines(out)).map(({ score, note }) => [score, note]);
  const winnerOnDisk = () => JSON.parse(workspace.read("out/verdict.json")).winner;

  await test.step("text stays text, and fits a phone", async () => {
    await open(page.url, PHONE);
    assert.ok((await evaluate(CURRENT)).endsWith(MARKUP));
    assert.ok(await evaluate("document.documentElement.scrollWidth <= innerWidth"));
    assert.doesNotMatch(await evaluate(`document.querySelector("main").innerHTML`), /\bv[12]\b/);
  });

  await test.step("a long context shows what bears on the answers, and the rest by keyboard", async () => {
    await open(page.url, { height: 500 });
    assert.match((await texts("#input .part > .text"))[1], /^Box \d+ holds \d+ nails\.$/);
    assert.ok(await evaluate(`${box("#input")}.right <= ${box("#answers")}.left`));
    await browser.press("c");
    assert.equal((await texts("#input details[open]")).length, 2);
    await browser.press("End");
    await browser.until(`${box("#input")}.bottom < ${box("footer")}.top`);
    assert.ok(await evaluate(`${box("#answers")}.bottom > 100`));
  });

  await test.step("a double tap gives one label, and the page says which", async () => {
    const first = await evaluate(CURRENT);
    await browser.type("wyes, unsure");
    await browser.press("Enter");
    await evaluate(`new Promise((resolve) => {
      const tap = () => document.querySelector("#choices > button:last-of-type").click();
      new MutationObserver(() => resolve(tap())).observe(document.getElementById("last"), { childList: true });
      tap();
    })`);
    await press("x");
    assert.deepEqual(await stored(), [[null, "yes, unsure"]]);
    assert.ok((await texts("#last"))[0].startsWith(`Last: Skip, for “${first.slice(0, 20)}`));

    await page.close();
    page = await label({ out });
    await open(page.url);
    await press("u");
    assert.deepEqual([await stored(), await evaluate(CURRENT)], [[], first]);
    assert.equal(await evaluate(`document.getElementById("note").value`), "yes, unsure");
  });

  await test.step("undo on the verdict brings the answer back", async () => {
    await labelAt(page.url, isSure);
    await open(page.url);
    assert.ok(page.labelled < 80);
    assert.deepEqual(await texts("#why"), ["That is enough to settle it."]);
    assert.match((await texts("#verdict .headline"))[0], /^v2 /);
    assert.match((await texts("#verdict .headline + .advice"))[0], /^What to do: /);
    const last = labelsIn(await storedLines(out)).at(-1);
    await press("u");
    assert.equal(await evaluate(CURRENT), last.answers[0]);
    await press(last.score ? "y" : "n");
    assert.deepEqual([await evaluate(CURRENT), winnerOnDisk()], [null, "v2"]);
    assert.deepEqual(browser.problems, []);
    assert.ok(browser.requests.every((url) => url.startsWith(page.url)));
  });

  await test.step("more labels the other way leave the page and the report with no winner", async () => {
    await click("more");
    assert.ok(await evaluate(CURRENT));
    const end = page.labelled + 9;
    await labelAt(page.url, (answers) => 1 - isSure(answers), (view) => view.labelled >= end);
    await evaluate(`document.getElementById("finish").click()`);
    await click("finish");
    assert.equal(browser.requests.filter((url) => url.endsWith("/finish")).length, 1);
    assert.deepEqual([await page.finished, winnerOnDisk()], [null, null]);
    assert.match((await texts("#why"))[0], /do not settle it yet/);
    assert.deepEqual(await texts("#verdict"), [""]);
  });
}, "dark");

testInBrowsers("choosing among three versions' long answers", async (browser, test) => {
  const { evaluate, texts } = browser;
  const { open, press } = handsOn(browser);
  using workspace = new Workspace();
  for (const [name, bytes] of Object.entries(FILES)) {
    Deno.writeFileSync(workspace.path(name), bytes);
  }
  const history = [{ role: "user", content: "Hello" }, { role: "assistant", content: "Yes?" }];
  workspace.write(
    "bills.json",
    [1, 2].map((n) => ({ history, ticket: `Bill ${n}`, scan: Object.keys(FILES) })),
  );
  await using server = fakeServer(({ body }) => MARKDOWN.replace("DAYS", body.messages[0].content));
  const versionOf = (content) => ({
    messages: [{ role: "system", content }, { history: "history" }, {
      role: "user",
      content: "{ticket}",
    }],
  });
  const { out } = await runAbTest({
    ...boxOptions(workspace, server, 0),
    queries: undefined,
    promptV1: undefined,
    promptV2: undefined,
    queriesFile: workspace.path("bills.json"),
    versions: { a: versionOf("three"), b: versionOf("five"), c: versionOf("nine") },
    attach: "scan",
    metric: "preference",
    judge: undefined,
  });
  await using page = await label({ out, metric: "preference" });
  await open(page.url, PHONE);

  await test.step("the input is whole: its files, its columns and its chat", async () => {
    assert.deepEqual(await texts("#input .label"), ["scan", "scan", "ticket", "user", "assistant"]);
    assert.equal(await browser.until(`document.querySelector("#input img").naturalWidth`), 1);
    assert.deepEqual(await texts("#input a[href^='blob:']"), Object.keys(FILES));
  });

  await test.step("Markdown is drawn, with nothing run or hidden, and differences are marked", async () => {
    assert.deepEqual(await texts(".side:first-child :is(strong, th)"), ["today", "Step", "Days"]);
    assert.deepEqual(await texts("#answers :is(img, a, script)"), []);
    assert.match(
      (await texts(".markdown"))[0],
      /<img src=x.*\[here\]\(http:\/\/127\.0\.0\.1:9\/\)/s,
    );
    const marked = await texts("mark");
    assert.ok(marked.length === 2 && marked.includes("three"), marked.join());
    assert.ok(await evaluate("document.documentElement.scrollWidth <= innerWidth"));
  });

  await test.step("on a wide screen, both answers stand beside a picture", async () => {
    await open(page.url, { width: 1280, height: 720 });
    const [input, a, b] = await evaluate(
      `[${["#input", ".side", ".side + .side"].map((each) => `${box(each)}.toJSON()`)}]`,
    );
    assert.ok(input.right <= a.left && a.right <= b.left && a.top === b.top);
    await open(page.url, PHONE);
  });

  await test.step("an answer's name stays in view, and the next pair shows from its top", async () => {
    await evaluate(`scrollBy(0, ${box(".side")}.top + 300)`);
    const below = (selector) => `${box(selector)}.top - ${box("header")}.bottom`;
    assert.ok(Math.abs(await evaluate(below(".side h2"))) < 3);
    await evaluate("scrollTo(0, 1e6)");
    await press("a");
    assert.equal((await texts(".side h2"))[0], "Answer A pair 2 of 2");
    assert.match((await texts("#last"))[0], /^Last: A, for “Your refund We will pay it today,/);
    const gap = await evaluate(below(".side"));
    assert.ok(gap >= 0 && gap < 30, `${gap}`);
    assert.deepEqual(browser.problems, []);
  });
});
