/** The assertions of promptfoo's tests: `__expected` columns in a sheet, or an `assert` list. */
import { messageOf } from "../errors.ts";
import type { Query } from "../records.ts";
import { isBlank, isRecord, quote, textOf } from "../tables/cells.ts";
import type { Draft } from "./query_shapes.ts";
import { checkPlaceholders, compileTemplate } from "./template.ts";

type Assertion = NonNullable<Query["__assertions"]>[number];

const HONOURED = ["equals", "contains", "icontains"];
/** How promptfoo's types start. A cell that starts with none is a text to equal. */
const TYPES = "equals|i?contains|regex|javascript|python|ruby|fn|eval|file|grade|similar|" +
  "levenshtein|latency|cost|bleu|gleu|meteor|factuality|moderation|classifier|webhook|" +
  "guardrails|perplexity|pi|trajectory|(?:is|llm|g|model|context|answer|agent|search|select|" +
  "starts|rouge|trace|tool|skill|word|max|finish|conversation)(?=-)";
const TYPED = new RegExp(
  String.raw`^((?:not-)?(?:${TYPES})(?:-[a-z0-9]+){0,6})(?:\([\d.]+\))?(?::(.*))?$`,
  "s",
);
/** Columns that change a test's prompt, or what passes it. */
const UNSUPPORTED = ["__prefix", "__suffix", "__threshold"];

export function readAssertions(draft: Draft): void {
  if (draft.isChosen("ground_truth")) return;
  const expected = draft.columns.filter((name) => /^__expected/i.test(name));
  if (expected.length === 0 && !draft.columns.includes("assert")) return;
  const truths = draft.queries.map((query, index) => {
    const listed = Array.isArray(query.assert) ? query.assert.filter(isRecord) : [];
    const written = expected.map((name) => textOf(query[name]).trim()).filter(Boolean);
    try {
      const assertions = [...listed, ...written.map(parse)]
        .map((assertion) => honoured(assertion, query, draft.columns));
      if (assertions.length === 0) return;
      const special = UNSUPPORTED.find((name) => !isBlank(query[name]));
      if (special) throw new Error(`promptfoo's column ${special} is not supported. Remove it.`);
      query.__assertions = assertions;
      return assertions[0].value;
    } catch (error) {
      throw draft.fault(index, messageOf(error));
    }
  });
  if (truths.some(Boolean)) draft.set("ground_truth", truths);
}

function parse(cell: string): Record<string, unknown> {
  const [, type, value] = TYPED.exec(cell) ?? [];
  // One bare word, such as "python", is more likely the answer than an assertion.
  const isTyped = type && (value !== undefined || type.includes("-"));
  return isTyped ? { type, value } : { type: "equals", value: cell };
}

function honoured(assertion: Record<string, unknown>, query: Query, columns: string[]): Assertion {
  const type = textOf(assertion.type);
  let value = textOf(assertion.value).trim();
  const unsupported = !HONOURED.includes(type)
    ? type
    : assertion.transform
    ? "transform"
    : value.startsWith("file://") && "file";
  if (unsupported !== false) {
    throw new Error(
      `promptfoo's assertion ${quote(unsupported)} is not supported; ${HONOURED.join(", ")} are. ` +
        `Remove it, and write that check as a scorer.`,
    );
  }
  // promptfoo fills a value with the test's variables.
  if (value.includes("{{")) {
    const template = compileTemplate(value);
    checkPlaceholders(template, columns, `the assertion "${type}"`);
    value = template.fill(query).trim();
  }
  if (value === "") throw new Error(`the assertion "${type}" has no value.`);
  return { type, value } as Assertion;
}
