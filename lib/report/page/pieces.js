// What every page draws alike: an input, an answer, and the difference between two texts. It follows
// the libraries `markdownit` and `Diff` in one script. Users' and models' text never becomes a tag.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function plainText(text, className = "text") {
  return Object.assign(element("div", className, text), { dir: "auto" });
}

export function folded(summary, ...children) {
  return element("details", "", element("summary", "", summary), ...children);
}

// Tags, links, images and escapes stay as they were written, so nothing is hidden, run or loaded.
const markdown = markdownit("zero", { breaks: true })
  .enable(["heading", "list", "table", "fence", "blockquote", "hr"])
  .enable(["emphasis", "backticks", "newline"]);

/** Text with no sign of Markdown stays plain: its asterisks and indents may be maths or code. */
const HAS_MARKDOWN = /^ *(#{1,6} |[-*] \S|```|\|.*\|)|(^|\s)\*\*\S.*\S\*\*/m;

function rendered(text) {
  if (!HAS_MARKDOWN.test(text)) return plainText(text);
  // A page's policy forbids inline styles, which is how a table's columns would be aligned.
  const innerHTML = markdown.render(text).replace(/(<t[hd]) style="[^"]*"/g, "$1");
  return Object.assign(plainText("", "text markdown"), { innerHTML });
}

/** Limits the diff, whose work grows with the square of the number of edits. */
const MOST_EDITS = 600;
/** From fine to coarse: words (or Chinese characters), then lines. */
const TOKENS = [/[[\p{L}\p{M}\d]--\p{sc=Han}]+|\s+|./gv, /[^\n]+\n?|\n/g];

/** The ranges of `text` that `other` lacks, as offsets. */
function rangesOnlyIn(text, other) {
  // Both sides must find the same differences, so the two texts are always compared one way round.
  const isFirst = text < other;
  const [own, theirs] = isFirst ? ["removed", "added"] : ["added", "removed"];
  for (const token of TOKENS) {
    const [first, second] = [text, other].sort().map((each) => each.match(token) ?? []);
    const changes = Diff.diffArrays(first, second, { maxEditLength: MOST_EDITS });
    if (!changes) continue;
    const ranges = [];
    let start = 0;
    for (const change of changes.filter((each) => !each[theirs])) {
      const end = start + change.value.join("").length;
      const last = ranges.at(-1);
      // Changed words with only a space between them read better as one.
      if (change[own] && last && !text.slice(last.end, start).trim()) last.end = end;
      else if (change[own]) ranges.push({ start, end });
      start = end;
    }
    return ranges;
  }
  return [{ start: 0, end: text.length }];
}

/** Wraps the ranges of a node's text in `tag`, across whatever elements hold them. */
function wrap(node, ranges, tag) {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const leaves = [];
  while (walker.nextNode()) leaves.push(walker.currentNode);
  let offset = 0;
  for (const leaf of leaves) {
    const { length } = leaf;
    for (const { start, end } of ranges.toReversed()) {
      const [from, to] = [Math.max(0, start - offset), Math.min(length, end - offset)];
      if (from >= to || (leaves.length > 1 && !leaf.data.slice(from, to).trim())) continue;
      const range = new Range();
      range.setStart(leaf, from);
      range.setEnd(leaf, to);
      range.surroundContents(element(tag));
    }
    offset += length;
  }
}

/** An answer, with what `other` lacks marked if the two are more alike than not. */
export function answerText(text, other) {
  const node = rendered(text);
  const [own, theirs] = [node, rendered(other ?? "")].map(({ textContent }) => textContent);
  const ranges = rangesOnlyIn(own, theirs);
  const shared = ranges.reduce((left, { start, end }) => left - (end - start), own.length);
  if (shared >= Math.max(own.length, theirs.length) / 2) wrap(node, ranges, "mark");
  const source = node.matches(".markdown") && folded("As written", plainText(text, "source"));
  return element("div", "", node, source);
}

function promptText(text, other = text, tag) {
  const node = plainText(text, "source");
  wrap(node, rangesOnlyIn(text, other), tag);
  return node;
}

const blobs = new Map();

/** A browser opens no data URL in a tab or a frame, so each file becomes a blob. */
function fileView(name, dataUrl) {
  if (!dataUrl) return plainText(`${name} (the file is not in this page)`);
  const [, type, base64] = dataUrl.split(/^data:|;base64,/);
  if (!blobs.has(dataUrl)) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    blobs.set(dataUrl, URL.createObjectURL(new Blob([bytes], { type })));
  }
  const src = blobs.get(dataUrl);
  const link = Object.assign(element("a", "", name), { href: src, target: "_blank" });
  const frame = () => Object.assign(element("iframe"), { loading: "lazy", src, title: name });
  // A PDF's viewer is heavy, so it loads only once it is unfolded.
  const preview = type === "application/pdf"
    ? navigator.pdfViewerEnabled && folded("Show it here", frame())
    : Object.assign(element("img"), { src, alt: name });
  return element("div", "file", link, preview);
}

function passageView({ text, bears }) {
  if (bears) return plainText(text.trim());
  const words = text.match(/\p{sc=Han}|\S+/gu).length;
  return folded(`${words.toLocaleString("en")} more words`, plainText(text.trim()));
}

/** `parts` are the `PartView`s of pieces.ts, and `files` their data URLs by hash. */
export function inputElement(parts, files = {}) {
  const views = parts.map(({ name, text, file, passages, isFolded }) => {
    const title = element(isFolded ? "summary" : "div", "label", name.replaceAll("_", " ").trim());
    const body = file
      ? [fileView(text, files[file])]
      : passages?.map(passageView) ?? [name === "assistant" ? rendered(text) : plainText(text)];
    return element(isFolded ? "details" : "div", "part", title, ...body);
  });
  return element("div", "input", ...views);
}

function sidesElement({ sides, kind }) {
  const columns = sides.map(({ title, text, series }, at) => {
    const other = sides[1 - at]?.text ?? undefined;
    const heading = element("h4", series === undefined ? "" : `version series-${series}`, title);
    const draw = kind === "answers" ? answerText : promptText;
    return element("div", "side", heading, draw(text ?? "", other, at ? "ins" : "del"));
  });
  return element("div", "sides", ...columns);
}

for (const place of document.querySelectorAll("[data-input], [data-sides]")) {
  const { input, sides } = place.dataset;
  place.replaceWith(input ? inputElement(JSON.parse(input)) : sidesElement(JSON.parse(sides)));
}
