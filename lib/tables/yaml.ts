/** YAML. Its library is slow to load, so import this module only when there is YAML to read. */
import { type Document, isMap, isSeq, LineCounter, parseDocument, visit } from "npm:yaml@2.9.1";
import { InputError, messageOf } from "../errors.ts";
import type { Batch } from "./batch.ts";
import type { Reading } from "./format.ts";
import { checkSize, LIMITS } from "./limits.ts";
import { readText } from "./text.ts";

/** Lets every query share one anchored context. `checkSize` bounds what aliases expand to. */
const MAX_ALIASES = 10_000;
const QUOTE_IT = `Text that starts with "{" or holds ": " needs quotes around it.`;

/** Parses a settings file. */
export function parseYaml(text: string, path: string): unknown {
  return toValue(parse(text, path), path);
}

/** The first key of the mapping under `key`. An object would put keys such as `2` before the rest. */
export function firstKeyUnder(key: string, text: string, path: string): string | undefined {
  const mapping = parse(text, path).get(key);
  return isMap(mapping) ? mapping.items[0]?.key?.toString() : undefined;
}

export async function* batches(path: string, { table }: Reading): AsyncGenerator<Batch> {
  yield table.whole(parseYamlRows(await readText(path), path));
}

/** Parses a list of rows. Their cells stay as typed: `007` and `1.10` do not become 7 and 1.1. */
function parseYamlRows(text: string, path: string): unknown {
  const document = parse(text, path);
  visit(document, {
    Map(_, __, ancestors) {
      const list = ancestors.findIndex(isSeq);
      const insideCell = list >= 0 && ancestors.slice(list).some(isMap);
      if (insideCell) return visit.SKIP;
    },
    Scalar(_, node) {
      if (node.value === null || typeof node.value === "symbol") return;
      if (String(node.value) !== node.source) node.value = node.source;
    },
  });
  return toValue(document, path);
}

function parse(text: string, path: string): Document {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const fault = (offset: number, cause: string) =>
    new InputError(`${path}, line ${lineCounter.linePos(offset).line}: ${cause}`);

  const error = document.errors.find(({ code }) => code === "TAB_AS_INDENT") ?? document.errors[0];
  if (error?.code === "MULTIPLE_DOCS") {
    throw fault(error.pos[0], `a second YAML document starts here. Remove the "---".`);
  }
  if (error) {
    const unquoted = ["UNEXPECTED_TOKEN", "BLOCK_AS_IMPLICIT_KEY"].includes(error.code);
    throw fault(error.pos[0], `not valid YAML: ${error.message}.${unquoted ? ` ${QUOTE_IT}` : ""}`);
  }
  visit(document, {
    Map(_, { flow, items, range }) {
      if (!flow || items.length === 0 || items.some(({ value }) => value !== null) || !range) {
        return;
      }
      const placeholder = text.slice(range[0], range[1]);
      throw fault(range[0], `YAML reads ${placeholder} as an object. ${QUOTE_IT}`);
    },
  });
  return document;
}

function toValue(document: Document, path: string): unknown {
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw new InputError(`${path}: its YAML aliases cannot be expanded: ${messageOf(error)}`);
  }
  checkSize(value, 10 * LIMITS.textBytes, () => path);
  return value;
}
