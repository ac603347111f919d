/** The assertions of promptfoo's tests: `__expected` columns in a sheet, or an `assert` list. */
import { messageOf } from "../errors.ts";
import { type Assertion, ASSERTION_TYPES, type Query } from "../records.ts";
import { isBlank, isRecord, quote, textOf } from "../tables/cells.ts";
import { structureOf } from "../tables/literals.ts";
import type { Layout } from "../tables/record_table.ts";
import { parseJson } from "../text/json.ts";
import type { Draft } from "./query_shapes.ts";
import { checkPlaceholders, compileTemplate } from "./template.ts";

export const LET_PROMPTFOO_RUN = "Let promptfoo run it, and promptab decide: " +
  "`promptfoo eval --output results.json`, then `promptab analyze --results results.json`.";

/** How promptfoo's types start. A cell that starts with none is a text to equal. */
const TYPES = "equals|i?contains|regex|javascript|python|ruby|fn|eval|file|grade|similar|" +
  "levenshtein|latency|cost|bleu|gleu|meteor|factuality|moderation|classifier|webhook|" +
  "guardrails|perplexity|pi|trajectory|(?:is|llm|g|model|context|answer|agent|search|select|" +
  "starts|rouge|trace|tool|skill|word|max|finish|conversation)(?=-)";
const TYPED = new RegExp(
  String.raw`^((?:not-)?(?:${TYPES})(?:-[a-z0-9]+){0,6})(?:\(([\d.]+)\))?(?::(.*))?$`,
  "s",
);
/** What changes a test's prompt, its answer, or what passes it: as a column, and in `options`. */
const UNSUPPORTED_COLUMNS = ["__prefix", "__suffix", "__threshold", "threshold"];
const UNSUPPORTED_OPTIONS = ["prefix", "suffix", "transform", "transformVars", "rubricPrompt"];

type Fields = Record<string, unknown>;

/** A file whose `defaultTest` gives every test further variables and assertions. */
export const WITH_DEFAULT_TEST: Layout = {
  fits: (_, whole) => isRecord(whole) && whole.defaultTest !== undefined,
  rows(tests, _, whole) {
    const given = (whole as Fields).defaultTest;
    // One that is kept in another file is refused as an assertion would be.
    const common: Fields = isRecord(given) ? given : { assert: [{ type: textOf(given) }] };
    const merged = (key: string, test: Fields): Fields | undefined =>
      common[key] || test[key] ? { ...common[key] as Fields, ...test[key] as Fields } : undefined;
    return tests.map((test) => {
      if (!isRecord(test)) return test as object;
      const inherited = (test.options as Fields)?.disableDefaultAsserts ? [] : common.assert;
      const assert = [inherited ?? [], test.assert ?? []].flat();
      return {
        ...common,
        ...test,
        vars: merged("vars", test),
        options: merged("options", test),
        assert,
      };
    });
  },
};

export function readAssertions(draft: Draft): void {
  if (draft.isChosen("ground_truth")) return;
  const expected = draft.columns.filter((name) => /^__expected/i.test(name));
  if (expected.length === 0 && !draft.columns.includes("assert")) return;
  const truths = draft.queries.map((query, index) => {
    const list = structureOf(query.assert);
    const listed = Array.isArray(list) ? list.filter(isRecord) : [];
    const written = expected.map((name) => textOf(query[name]).trim()).filter(Boolean);
    try {
      // promptfoo passes an assertion with no weight whatever the answer.
      const assertions = [...listed, ...written.map(parse)].filter(({ weight }) => weight !== 0)
        .map((assertion) => checkedAssertion(assertion, query, draft.columns));
      if (assertions.length === 0) return;
      const special = UNSUPPORTED_COLUMNS.find((name) => !isBlank(query[name])) ??
        UNSUPPORTED_OPTIONS.find((name) => isRecord(query.options) && query.options[name]);
      if (special) throw unsupported(special);
      query.__assertions = assertions;
      // The others are criteria, which say nothing of what the right answer is.
      return assertions.find(({ type, not }) => type === "equals" && !not)?.value;
    } catch (error) {
      throw draft.fault(index, messageOf(error));
    }
  });
  if (truths.some(Boolean)) draft.set("ground_truth", truths);
}

function unsupported(name: string): Error {
  return new Error(
    `promptfoo's ${quote(name)} is not supported; the assertions ${ASSERTION_TYPES.join(", ")} ` +
      `are, also with not- before them. ${LET_PROMPTFOO_RUN}`,
  );
}

function parse(cell: string): Fields {
  const [, type, threshold, value] = TYPED.exec(cell) ?? [];
  // One bare word, such as "python", is more likely the answer than an assertion.
  const isTyped = type && (value !== undefined || type.includes("-"));
  return isTyped ? { type, value, threshold } : { type: "equals", value: cell };
}

function checkedAssertion(given: Fields, query: Query, columns: string[]): Assertion {
  const name = textOf(given.type);
  const type = ASSERTION_TYPES.find((type) => type === name.replace(/^not-/, ""));
  if (!type) throw unsupported(name);
  if (given.transform) throw unsupported("transform");

  // promptfoo fills a value with the test's variables.
  function filled(value: unknown): string {
    const text = textOf(value).trim();
    if (text.startsWith("file://")) throw unsupported("file");
    if (typeof value !== "string" || !text.includes("{{")) return text;
    const template = compileTemplate(text);
    checkPlaceholders(template, columns, `the assertion "${name}"`);
    return template.fill(query).trim();
  }
  const value = !/^contains-/.test(type)
    ? filled(given.value)
    : (Array.isArray(given.value) ? given.value.map(filled) : filled(given.value).split(","))
      .map((item) => item.trim()).filter(Boolean);

  if (value.length === 0 && type !== "is-json") {
    throw new Error(`the assertion "${name}" has no value.`);
  }
  // It throws for a pattern that is none.
  if (type === "regex") new RegExp(value as string);
  if (type === "is-json" && value && !isRecord(parseJson(value as string))) {
    throw new Error(`the schema of "${name}" is not a JSON object.`);
  }
  return {
    type,
    value,
    ...name !== type && { not: true },
    ...!isBlank(given.threshold) && { threshold: Number(given.threshold) },
  };
}
