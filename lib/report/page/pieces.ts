/** An input and texts side by side, for every page. `pieces.js` draws them in the browser. */
import { existsSync, readFileSync, statSync } from "node:fs";
// Importing a manifest makes Deno fetch a package whose code runs only in the browser.
import "npm:diff@10.0.1/package.json" with { type: "json" };
import "npm:markdown-it@15.2.2/package.json" with { type: "json" };
import { dataUrl } from "../../experiment/attachments.ts";
import { type InputPart, inputParts } from "../../experiment/input.ts";
import { type Attachment, type Input, type Query, truthsOf } from "../../records.ts";
import { textOf } from "../../tables/cells.ts";
import { escapeHtml } from "../html.ts";
import script from "./pieces.js" with { type: "text" };

/** Each library, with its build for browsers. */
const LIBRARIES = {
  "npm:diff@10.0.1": "dist/diff.min.js",
  "npm:markdown-it@15.2.2": "dist/browser/markdown-it.umd.min.js",
};

/** The limit on the total size of the pictures and PDFs in one page. */
const MOST_FILE_BYTES = 50e6;

export interface PartView extends InputPart {
  /** The hash of an attached file, whose name is the text. */
  file?: string;
  isFolded?: boolean;
  /** The text in passages. Those that are relevant to no answer (`bears` is false) are folded. */
  passages?: { text: string; bears: boolean }[];
}

export function inputView(input: Input): PartView[] {
  const files = input.attachments.map(({ column, name, hash }) => (
    { name: column, text: name, file: hash }
  ));
  return [...files, ...inputParts(input)];
}

/** The acceptable answers and the assertions. Labels record it, so its wording must not change. */
export function truthText(query: Query): string {
  const assertions = query.__assertions?.map(({ not, type, value }) =>
    `${not ? "not-" : ""}${type} ${textOf(value)}`.trim()
  );
  return [...truthsOf(query), ...assertions ?? []].join("\n");
}

/** Each file's data URL, once per hash. A missing file, or one past the limit, is left out. */
export function* dataUrlsOf(attachments: Attachment[]): Generator<[hash: string, url: string]> {
  let bytes = 0;
  for (const [hash, attachment] of new Map(attachments.map((each) => [each.hash, each]))) {
    if (!existsSync(attachment.file)) continue;
    bytes += statSync(attachment.file).size;
    if (bytes > MOST_FILE_BYTES) return;
    yield [hash, dataUrl(attachment)];
  }
}

export function inputHtml(parts: InputPart[]): string {
  return `<div data-input="${escapeHtml(JSON.stringify(parts))}"></div>`;
}

/** Two texts, the earlier first. `series` is the number of a version's colour. */
export function sidesHtml(
  sides: { title: string; text: string | null; series?: number }[],
  kind: "prompts" | "answers",
): string {
  return `<div data-sides="${escapeHtml(JSON.stringify({ sides, kind }))}"></div>`;
}

/** The libraries with their licences, then `pieces.js`. A page's own script follows this. */
export function piecesScript(): string {
  const libraries = Object.entries(LIBRARIES).map(([name, build]) => {
    const manifest = import.meta.resolve(`${name}/package.json`);
    const [licence, code] = ["LICENSE", build]
      .map((file) => readFileSync(new URL(file, manifest), "utf8"));
    return `/* ${name}\n${licence}*/\n${code.replace(/\n\/\/# sourceMappingURL=.*/, "")};\n`;
  });
  return libraries.join("") + script;
}
