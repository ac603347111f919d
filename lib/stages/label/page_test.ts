import assert from "node:assert/strict";
import { label, runAbTest } from "../../mod.ts";
import { testInBrowsers } from "../../report/testdata/browser.ts";
import { LabelStore } from "../../store/labels.ts";
import { fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxOptions, Workspace } from "../../testing/workspace.ts";

const MARKUP = "<img src=x onerror=alert(1)></div><script>alert(1)</script>";
const CURRENT = `document.querySelector("#card:not([hidden]) [aria-current] .words")?.textContent`;
const STATE = `document.querySelector("main").innerText`;

// The keys are pressed by a rule, so these labels are model-labelled.
testInBrowsers("labelling a run whose judge favours the worse version", async (browser, test) => {
  using workspace = new Workspace();
  await using server = fakeServer(({ prompt, isJudge }) =>
    isJudge ? `${+prompt.includes("Perhaps")}` : `${boxAnswer(prompt)} ${MARKUP}`
  );
  const options = boxOptions(workspace, server, 80);
  const queries = options.queries.map(({ ground_truth: _, ...query }) => (
    { ...query, context: query.context + " It is made of pine.".repeat(80) }
  ));
  const { out, verdict } = await runAbTest({ ...options, queries, judge: "llm" });
  assert.equal(verdict.winner, "v1");
  await using page = await label({ out });
  const stored = () => [...new LabelStore(`${out}/labels.sqlite`).read().values()];
  async function press(key) {
    const before = JSON.stringify(await browser.evaluate(STATE));
    await browser.press(key);
    await browser.until(`${STATE} !== ${before}`);
  }

  await test.step("text stays text, and fits a phone", async () => {
    await browser.open(page.url, { width: 360, height: 640 });
    assert.ok((await browser.until(CURRENT)).endsWith(MARKUP));
    assert.ok(await browser.evaluate("document.documentElement.scrollWidth <= innerWidth"));
    assert.doesNotMatch(await browser.evaluate("document.body.innerHTML"), /\bv[12]\b/);
  });

  await test.step("a note, a skip, and undo after the page is loaded again", async () => {
    const first = await browser.evaluate(CURRENT);
    await browser.type("wyes, unsure");
    await browser.press("Enter");
    await press("s");
    assert.deepEqual(stored(), [{ score: null, note: "yes, unsure" }]);
    await browser.open(page.url);
    await browser.until(CURRENT);
    const edge = (id, side) => `document.getElementById("${id}").getBoundingClientRect().${side}`;
    assert.ok(await browser.evaluate(`${edge("fields", "right")} <= ${edge("answers", "left")}`));
    await press("u");
    assert.deepEqual([stored(), await browser.evaluate(CURRENT)], [[], first]);
  });

  await test.step("one key an answer ends with the right verdict", async () => {
    for (let answer; (answer = await browser.evaluate(CURRENT));) {
      await press(answer.includes("Perhaps") ? "n" : "y");
    }
    assert.ok(page.labelled < 80);
    assert.deepEqual(await browser.texts("#why"), ["That is enough to settle it."]);
    assert.match((await browser.texts("#verdict .headline"))[0], /^v2 /);
    assert.equal(JSON.parse(workspace.read("out/verdict.json")).winner, "v2");
    assert.deepEqual(browser.problems, []);
    assert.ok(browser.requests.every((url) => url.startsWith(page.url)));
  });

  await test.step("one can label more, and finish", async () => {
    await browser.evaluate(`document.getElementById("more").click()`);
    await browser.until(CURRENT);
    await browser.evaluate(`document.getElementById("finish").click()`);
    assert.equal((await page.finished).verdict.winner, "v2");
  });
}, "dark");
