import assert from "node:assert/strict";
import { mkdtempDisposableSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { testInBrowsers } from "./testdata/browser.ts";
import { writeReports } from "./files.ts";
import { HOSTILE, inputOf, rowsOf, winningCells } from "./testdata/experiments.ts";

testInBrowsers("report.html", async (browser, test) => {
  using out = mkdtempDisposableSync(join(tmpdir(), "promptab-"));
  const page = join(out.path, "report.html");
  async function show(input) {
    await writeReports(out.path, input);
    await browser.open(page);
  }
  const { texts } = browser;
  const choose = (name, value) =>
    browser.evaluate(`(() => {
      const control = document.forms[0].elements.${name};
      control.value = "${value}";
      control.dispatchEvent(new Event("input", { bubbles: true }));
    })()`);
  function assertQuietAndOffline() {
    assert.deepEqual([browser.requests, browser.problems], [[], []]);
  }

  await test.step("opens with the verdict, the charts and the biggest regressions", async () => {
    const versions = [{ name: "v1", prompt: "Answer." }, { name: "v2", prompt: "Never guess." }];
    await show(inputOf(rowsOf(winningCells, { rounds: 2 }), {}, { versions }));
    assert.deepEqual(await texts("section:first-of-type .headline"), ["v2 wins on faithfulness"]);
    assert.equal((await texts("figure svg")).length, 7);
    assert.deepEqual(await texts("ins"), ["Never guess"]);
    assert.deepEqual((await texts(".query .id")).slice(0, 2), ["q7", "q3"]);
    assert.match((await texts(".query .side"))[0], /at nine.*The hour is wrong/);
    assertQuietAndOffline();
  });

  await test.step("filters and sorts", async () => {
    await choose("filter", "worse");
    assert.deepEqual(await texts(".query .id"), ["q7", "q3"]);
    await choose("order", "gains");
    assert.deepEqual(await texts(".query .id"), ["q3", "q7"]);
    await choose("category", "inference");
    assert.deepEqual(await texts(".query .id"), ["q7"]);
  });

  await test.step("is searched and paged by keyboard", async () => {
    await browser.open(page);
    await browser.evaluate(`document.getElementById("more").focus()`);
    await browser.press("Enter");
    assert.equal((await texts(".query")).length, 40);
    assert.equal((await texts(".query:nth-child(21):focus")).length, 1);
    await browser.press("/");
    await browser.type("SHOP 42");
    assert.deepEqual(await texts(".query .id"), ["q42"]);
  });

  await test.step("fits a phone, and follows its dark mode", async () => {
    const ink = `getComputedStyle(document.querySelector("svg text")).color`;
    const red = async () => Number((await browser.evaluate(ink)).match(/\d+/)[0]);
    await browser.open(page, { width: 360 });
    assert.ok(await red() > 192);
    assert.ok(await browser.evaluate("document.documentElement.scrollWidth") <= 360);
  });

  await test.step("shows hostile text as text", async () => {
    const cells = (...at) => ({
      ...winningCells(...at),
      query_id: HOSTILE + at[0],
      question: HOSTILE,
      context: HOSTILE,
      category: HOSTILE,
      answer: HOSTILE,
      faithfulness_reason: HOSTILE,
      faithfulness_claims: JSON.stringify([{ statement: HOSTILE, supported: false }]),
    });
    const names = ["v1", HOSTILE];
    await show(inputOf(rowsOf(cells, { versions: names, rounds: 2 }), {}, {
      name: HOSTILE,
      notes: [HOSTILE],
      settings: HOSTILE,
      versions: names.map((name) => ({ name, model: HOSTILE, prompt: name })),
    }));
    assert.equal((await texts(".answer .text"))[0], HOSTILE);
    assert.equal((await texts(".claims li"))[0], `not supported ${HOSTILE}`);
    assert.deepEqual(await texts("img, main a"), []);
    assert.equal(await browser.evaluate("globalThis.hacked"), null);
    assertQuietAndOffline();
  });

  await test.step("lists a split's worst answers first", async () => {
    const cells = (query, v) => query % 2 === v && winningCells(query, v, 1);
    await show(inputOf(rowsOf(cells)));
    assert.equal((await texts(".query .id"))[0], "q7");
    assert.deepEqual(await texts("[name=order] option"), ["Worst first"]);
  });

  await test.step("searches 10,000 long answers, of which it draws only a page", async () => {
    const filler = " word".repeat(600);
    const cells = (query, v) => ({ ...winningCells(query, v, 1), answer: `n${query}.${filler}` });
    await show(inputOf(rowsOf(cells, { queries: 5000 })));
    assert.ok(statSync(page).size < 20e6);
    assert.deepEqual(await texts("#count"), ["Showing 20 of 5,000 queries"]);
    await choose("search", "n4999.");
    assert.deepEqual(await texts(".query .id"), ["q4999"]);
  });
}, "dark");
