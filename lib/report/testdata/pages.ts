/** report.html in a browser, made from rows as `analyze --results` makes it. */
import assert from "node:assert/strict";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyze } from "../../mod.ts";
import { writeReports } from "../files.ts";

export function reportPage(browser) {
  const out = mkdtempDisposableSync(join(tmpdir(), "promptab-"));
  const path = join(out.path, "run", "report.html");
  return {
    path,
    /** `facts` are those that only a run of our own has. */
    async show(results, settings = {}, facts) {
      const analysis = await analyze({ results, out: join(out.path, "run"), ...settings });
      if (facts) {
        await writeReports(analysis.out, { ...analysis, facts: { ...analysis.facts, ...facts } });
      }
      await browser.open(path);
    },
    ids: () => browser.texts(".query .id"),
    /** Sets the controls, one by one, as a reader would. */
    async choose(values) {
      await browser.evaluate(`Object.entries(${JSON.stringify(values)}).map(([name, value]) => {
        const control = document.forms[0].elements[name];
        control.value = value;
        control.dispatchEvent(new Event("input", { bubbles: true }));
      })`);
      return browser.texts(".query .id");
    },
    assertQuietAndOffline: () => assert.deepEqual([browser.requests, browser.problems], [[], []]),
    [Symbol.dispose]: out.remove,
  };
}
