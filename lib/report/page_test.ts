import assert from "node:assert/strict";
import { testInBrowsers } from "./testdata/browser.ts";
import { HOSTILE, rowsOf, winningCells } from "./testdata/experiments.ts";
import { reportPage } from "./testdata/pages.ts";

const LONG_NAMES = [
  ...["support-prompt-2026-10-old", "support-prompt-2026-10-new", "WWWWWWWWWWWWWWWWWWWWWWWW"],
  ...[
    "Широкомасштабный шаблон для жюри",
    "客户支持提示词第二版的简洁而礼貌的说法",
    "🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂",
  ],
];

testInBrowsers("report.html", async (browser, test) => {
  using page = reportPage(browser);
  const { show, assertQuietAndOffline } = page;
  const { texts, evaluate } = browser;
  const where = (selector, condition) =>
    evaluate(`[...document.querySelectorAll("${selector}")].filter((e) => {
      const box = e.getBoundingClientRect();
      return ${condition};
    }).map((e) => e.textContent.slice(0, 80))`);

  await test.step("opens with the verdict, the charts and the biggest regressions", async () => {
    const versions = [{ name: "v1", prompt: "Answer." }, { name: "v2", prompt: "Never guess." }];
    await show(rowsOf(winningCells, { rounds: 2 }), {}, { versions });
    assert.deepEqual(await texts("section:first-of-type .headline"), ["v2 wins on faithfulness"]);
    assert.equal((await texts("figure svg")).length, 7);
    assert.deepEqual(await texts("ins"), ["Never guess"]);
    assert.deepEqual((await page.ids()).slice(0, 2), ["q7", "q3"]);
    assert.match((await texts(".query .side"))[0], /at nine.*The hour is wrong/);
    assertQuietAndOffline();

    await show(rowsOf(winningCells), { baseline: "v2" }, { versions });
    assert.deepEqual(await texts("ins"), ["Answer"]);
    assert.deepEqual(new Set(await texts(".series-0")), new Set(["v1"]));
  });

  await test.step("prompts with too many edits are marked whole", async () => {
    const prompt = (name) => Array.from({ length: 5000 }, (_, at) => `${name}${at}`).join("\n");
    const versions = ["v1", "v2"].map((name) => ({ name, prompt: prompt(name) }));
    await show(rowsOf(winningCells), {}, { versions });
    assert.deepEqual(await texts("del, ins"), [prompt("v1"), prompt("v2")]);
  });

  await test.step("fits a phone, and follows its dark mode", async () => {
    await browser.open(page.path, { width: 360 });
    const ink = await evaluate(`getComputedStyle(document.querySelector("svg text")).color`);
    assert.ok(Number(ink.match(/\d+/)[0]) > 192);
    assert.ok(await evaluate("document.documentElement.scrollWidth") <= 360);
  });

  await test.step("the advice and the scorecard come first, and open their answers", async () => {
    const cells = (query, v) => {
      const [declines, isFraud] = [v && query >= 20 && query < 50, query < 15];
      const right = +!(declines || v && query < 12);
      return {
        ...winningCells(query, v, 1),
        ...{ category: isFraud ? "urgent" : "usual", faithfulness: v ? 1 : 0.5 },
        ...{ ground_truth: isFraud ? "fraud" : "billing", correctness: right },
        correctness_expected: isFraud ? "fraud" : "billing",
        correctness_given: right && isFraud ? "fraud" : "billing",
        correctness_fields: JSON.stringify({ total: +!(v && query >= 100), date: 1 }),
        ...declines && { answer: "I don't know." },
        latency_sec: v && query === 77 ? 2 : 1,
      };
    };
    const [baseline, challenger] = LONG_NAMES;
    await show(rowsOf(cells, { queries: 120, versions: [baseline, challenger] }), { baseline });
    for (const screen of [{ width: 1366, height: 680 }, { width: 390, height: 740 }]) {
      await browser.open(page.path, screen);
      assert.match((await texts(".advice"))[0], /^What to do: Keep/);
      const beyond = `box.bottom > ${screen.height} || box.right > ${screen.width}`;
      assert.deepEqual(await where(".advice, #verdict .scorecard td", beyond), []);
    }

    const { better, worse } =
      JSON.parse(Deno.readTextFileSync(page.path.replace("report.html", "verdict.json")))
        .comparisons[0].changes[0];
    assert.ok(better > 0);
    await evaluate(`[...document.querySelectorAll(".links a")].at(-1).click()`);
    await browser.until(`document.forms[0].filter.value === "better"`);
    assert.deepEqual((await texts("[name=filter] option")).slice(1, 3), [
      `Got worse (${worse})`,
      `Got better (${better})`,
    ]);
    await browser.open(page.path);

    async function open(label) {
      await evaluate(`[...document.querySelectorAll("#checks a")]
        .find((link) => link.textContent.startsWith(${JSON.stringify(label)})).click()`);
      await browser.until(`document.getElementById("answers").getBoundingClientRect().top < 100`);
      const found = [(await page.ids())[0], (await texts("#count"))[0].split(" of ")[1]];
      await evaluate("history.back()");
      await browser.until("!location.hash");
      await evaluate("scrollTo(0, 0)");
      return found;
    }
    assert.deepEqual(await open("answered"), ["q20", "30 queries"]);
    assert.deepEqual(await open("correctness"), ["q0", "42 queries"]);
    assert.deepEqual(await open('correctness in "usual"'), ["q20", "30 queries"]);
    assert.deepEqual(await open('recall of "fraud"'), ["q0", "12 queries"]);
    assert.deepEqual(await open('field "total"'), ["q100", "20 queries"]);
    assert.deepEqual(await open("latency"), ["q77", "120 queries"]);
    await evaluate(`document.querySelector(".scorecard a").focus()`);
    await browser.press("Enter");
    await browser.until(`document.activeElement.id === "answers"`);
    await browser.press("Tab");
    assert.equal(await evaluate("document.activeElement.name"), "search");
    assertQuietAndOffline();

    await show(rowsOf((query, v) => ({ faithfulness: v, correctness: query % 2 })));
    assert.deepEqual([(await texts(".scorecard")).length > 0, await texts("main a")], [true, []]);
  });

  await test.step("keeps every letter of long names within the charts", async () => {
    const cells = (query, ...at) => (
      {
        ...winningCells(query, ...at),
        category: LONG_NAMES[query % 6],
        answer: "line\n".repeat(40),
      }
    );
    await show(rowsOf(cells, { versions: LONG_NAMES, rounds: 2 }));
    const frame = `e.closest("svg").getBoundingClientRect()`;
    assert.deepEqual(
      await where("svg text", `box.left < ${frame}.left || box.right > ${frame}.right`),
      [],
    );
  });

  await test.step("prints every query, line and column", async () => {
    // A real print draws all the cards, and takes them away again.
    await evaluate(`addEventListener("beforeprint", () => {
      globalThis.printed = document.getElementById("count").textContent;
    })`);
    await page.choose({ category: LONG_NAMES[0], search: "shop 54" });
    await browser.pdf();
    assert.match(await evaluate("printed"), /^Showing 1 of 1 query: “shop 54” · /);

    // The width of A4 within its margins.
    await browser.open(page.path, { width: 700 });
    await evaluate(`[...document.styleSheets[0].cssRules].map(({ media }) => {
      if (media?.mediaText === "print") media.mediaText = "all";
    })`);
    await evaluate(`dispatchEvent(new Event("beforeprint"))`);
    assert.equal((await page.ids()).length, 60);
    assert.deepEqual(await where("td, th, .side", "box.right > 700"), []);
    assert.deepEqual(await where(".text, .table", "e.scrollHeight > e.clientHeight + 1"), []);
    const brokenNumbers = await evaluate(
      `[...document.querySelectorAll("td")].flatMap(({ firstChild }) =>
      [...firstChild?.data?.matchAll(/\\d+\\.\\d+/g) ?? []].filter(({ 0: number, index }) => {
        const range = new Range();
        range.setStart(firstChild, index);
        range.setEnd(firstChild, index + number.length);
        return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
      }).map(([number]) => number))`,
    );
    assert.deepEqual(brokenNumbers, []);
    await evaluate(`dispatchEvent(new Event("afterprint"))`);
    assert.equal((await page.ids()).length, 20);
  });

  await test.step("shows hostile text as text", async () => {
    const cells = (...at) => ({
      ...winningCells(...at),
      ...{ query_id: HOSTILE + at[0], question: HOSTILE, context: HOSTILE, category: HOSTILE },
      ...{ answer: HOSTILE, faithfulness_reason: HOSTILE, steps: JSON.stringify([HOSTILE]) },
      faithfulness_claims: JSON.stringify([{ statement: HOSTILE, supported: false }]),
    });
    const names = ["v1", HOSTILE];
    await show(rowsOf(cells, { versions: names, rounds: 2 }), {}, {
      ...{ name: HOSTILE, notes: [HOSTILE], settings: HOSTILE },
      versions: names.map((name) => ({ name, model: HOSTILE, prompt: name })),
    });
    assert.equal((await texts(".answer .text"))[0], HOSTILE);
    assert.equal((await texts(".input .text"))[0], HOSTILE);
    assert.equal((await texts(".answer .part"))[1], `Not supported${HOSTILE}`);
    assert.deepEqual(await texts("img, a:not([href^='#'])"), []);
    assert.equal(await evaluate("globalThis.hacked"), null);
    assertQuietAndOffline();
  });
}, "dark");
