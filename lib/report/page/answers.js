// The search, the filters and the order of report.html. It follows cards.js in one
// script. The view is kept in the address, as in #answers?filter=worse&metric=correctness.

const PAGE_SIZE = 20;
const MOST_PRINTED = 500;
const { measures, versions, limit, files, queries } = JSON.parse(byId("data").textContent);
const controls = byId("controls").elements;
const grouped = (count) => count.toLocaleString("en");
const answering = measures.findIndex(({ kind }) => kind === "answering");
const sectionIn = (hash) => hash.slice(1).split("?")[0];
const paired = queries.some((query) => query.sides.some((side) => side?.changes));

/** What the controls say. A `version` or a `measure` of -1 is any. */
function viewOfControls() {
  const version = versions.findIndex(({ name }) => name === controls.challenger.value);
  return {
    measures,
    versions,
    files,
    version,
    chosen: version < 0 ? [...versions.keys()] : [version],
    measure: measures.findIndex(({ name }) => name === controls.metric.value),
    words: controls.search.value.toLowerCase().split(/\s+/).filter(Boolean),
  };
}

const sidesOf = (query, { chosen }) => chosen.flatMap((version) => query.sides[version] ?? []);
const answersOf = (query, view) => sidesOf(query, view).flatMap((side) => side.answers);
const flagged = (...flags) => (query, view) =>
  answersOf(query, view).some((answer) => answer.flags.some((flag) => flags.includes(flag)));

function gains(query, { chosen, measure }) {
  return chosen.flatMap((version) => queryGain(query, version, measures, measure) ?? []);
}

/** Of the chosen measure, or else the deciding one, turned so that more is better. */
function merits(query, view) {
  const at = Math.max(0, view.measure);
  return sidesOf(query, view).flatMap((side) => side.values[at] ?? [])
    .map((value) => value * (measures[at].direction || 1));
}

const FILTERS = {
  all: () => true,
  worse: (query, view) => gains(query, view).some((gain) => gain < 0),
  better: (query, view) => gains(query, view).some((gain) => gain > 0),
  same: (query, view) => Math.max(...gains(query, view).map(Math.abs)) === 0,
  flipped: (query, view) =>
    sidesOf(query, view).some((side) => side.flipped?.includes(Math.max(0, view.measure))),
  unscored: (query, view) =>
    answersOf(query, view).some(({ flags, unscored }) =>
      flags.includes("failed") || unscored?.some((at) => view.measure < 0 || at === view.measure)
    ),
  unanswered: (query, view) =>
    sidesOf(query, view).some(({ values }) => (values[answering] ?? 1) < 1),
  declined: flagged("declined"),
  cut: flagged("cut off"),
  evaded: flagged("evaded", "copied the context"),
};

// The least comes first. With no figure to sort by it is Infinity.
const ORDERS = {
  regressions: (query, view) => Math.min(...gains(query, view)),
  gains: (query, view) => -Math.max(...gains(query, view)),
  worst: (query, view) => Math.min(...merits(query, view)),
  best: (query, view) => -Math.max(...merits(query, view)),
};

/** The query's own texts, and those of the chosen version's answers. */
function searchText(query, view) {
  const textsOf = (parts) => parts.map(({ text }) => text);
  return (query.searchTexts ??= {})[view.version] ??= [
    query.id,
    query.category,
    ...textsOf([...query.input, ...query.background]),
    ...answersOf(query, view).flatMap((answer) => [
      answer.text,
      answer.absent,
      ...textsOf([...answer.notes, ...answer.folded]),
    ]),
  ].join("\n").toLowerCase();
}

let view;
let matches = [];

/** Draws the first `count` matches, so that the page never holds thousands of cards. */
function showFirst(count, ending = "") {
  const list = byId("queries");
  while (list.childElementCount > count) list.lastChild.remove();
  list.append(...matches.slice(list.childElementCount, count).map((each) => queryCard(each, view)));
  const [shown, found] = [list.childElementCount, matches.length];
  byId("more").hidden = shown === found;
  byId("count").textContent = found === 0
    ? "No query matches."
    : `Showing ${shown} of ${grouped(found)} ${found === 1 ? "query" : "queries"}${ending}`;
}

/** Each option says what it means for the chosen measure, and each filter how many it keeps. */
function reword(found) {
  const directed = measures[view.measure]?.direction !== 0;
  for (const select of [controls.filter, controls.order]) {
    for (const option of select.options) {
      const { text, plain = text } = Object.assign(option.dataset, {
        text: option.dataset.text ?? option.text,
      });
      const count = found[option.value] ? ` (${grouped(found[option.value].length)})` : "";
      option.text = (directed ? text : plain) + count;
      // The baseline is no better or worse than itself.
      option.disabled = view.version === 0 && option.className === "paired";
    }
    if (select.selectedOptions[0].disabled) {
      select.value = select === controls.order ? "worst" : "all";
    }
  }
}

function draw() {
  view = viewOfControls();
  const [category, part] = [controls.category.value, controls.part.value];
  const asked = queries.filter((query) =>
    (paired || sidesOf(query, view).length > 0) && (!category || query.category === category) &&
    (!part || query.parts.includes(part)) &&
    view.words.every((word) => searchText(query, view).includes(word))
  );
  const found = Object.fromEntries(
    Object.entries(FILTERS).map(([name, keeps]) => [name, asked.filter((q) => keeps(q, view))]),
  );
  reword(found);
  const ranked = found[controls.filter.value]
    .map((query) => ({ query, rank: ORDERS[controls.order.value](query, view) }))
    .sort((a, b) => a.rank - b.rank || 0).map(({ query }) => query);
  // A query that is asked for by its id comes first, whatever the filters would hide.
  const id = controls.search.value.trim();
  const named = queries.find((query) => query.id === id) ??
    queries.find((query) => query.id.toLowerCase() === id.toLowerCase());
  matches = [...new Set([named ?? [], ranked].flat())];
  byId("queries").replaceChildren();
  showFirst(PAGE_SIZE);
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("href", addressOf(sectionIn(link.hash)));
  }
}

function offer(select, options, least = 2) {
  select.append(...options.map(([label, value = label]) => new Option(label, value)));
  select.closest("label").hidden = options.length < least;
}

const distinct = (texts) => [...new Set(texts)].filter(Boolean).sort().map((text) => [text]);
offer(controls.category, distinct(queries.map((query) => query.category)), 1);
offer(controls.part, distinct(queries.flatMap((query) => query.parts)));
offer(controls.metric, measures.map(({ label, name }) => [label, name]));
offer(
  controls.challenger,
  versions.map(({ name }, at) => [at ? name : `${name} (baseline)`, name]),
);
// Without pairs, as in a split, nothing got better or worse.
if (paired) controls.challenger.value = versions[1].name;
else document.querySelectorAll("option.paired").forEach((option) => option.remove());
if (limit) {
  byId("controls").before(element(
    "p",
    "",
    `Texts of over ${grouped(limit)} characters are shortened where marked, and the search does ` +
      "not see what was left out.",
  ));
}

const defaults = new Map([...controls].map((control) => [control, control.value]));

function addressOf(section) {
  const changed = [...controls].filter((control) => control.value !== defaults.get(control));
  const settings = new URLSearchParams(changed.map(({ name, value }) => [name, value]));
  return `#${section}${changed.length > 0 ? `?${settings}` : ""}`;
}

/** The browser cannot find a section whose address has a view after it. The focus goes there too. */
function goTo(section) {
  byId(section)?.scrollIntoView();
  byId(section)?.focus({ preventScroll: true });
}

/** On Back and Forward the browser scrolls by itself. Those entries are the ones with a state. */
function followAddress() {
  const section = sectionIn(location.hash);
  const wanted = new URLSearchParams(location.hash.slice(1 + section.length));
  const before = view && addressOf("");
  for (const [control, usual] of defaults) {
    control.value = wanted.get(control.name) ?? usual;
    if (control.selectedIndex !== -1) continue;
    // A category of which a large run's page holds nothing must not pass for all of them.
    if (control !== controls.category && control !== controls.part) control.value = usual;
    else {
      control.append(new Option(wanted.get(control.name), wanted.get(control.name), false, true));
      control.closest("label").hidden = false;
    }
  }
  if (addressOf("") !== before) draw();
  if (history.state) return;
  goTo(section);
  history.replaceState({}, "");
}

byId("controls").addEventListener("input", ({ target }) => {
  draw();
  // One step back undoes a whole search, and not one letter.
  const typing = target === controls.search;
  const method = typing && history.state?.typing ? "replaceState" : "pushState";
  history[method]({ typing }, "", addressOf("answers"));
});
byId("controls").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => {
  const shown = byId("queries").childElementCount;
  showFirst(shown + PAGE_SIZE);
  byId("queries").children[shown].focus();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === controls.search) return;
  event.preventDefault();
  controls.search.focus();
});
document.addEventListener("click", ({ target }) => {
  // A link to the very address that is shown sets off no event.
  const { hash } = target.closest("a") ?? {};
  if (hash && hash === location.hash) goTo(sectionIn(hash));
});
addEventListener("popstate", followAddress);

let shownOnScreen;
addEventListener("beforeprint", () => {
  shownOnScreen ??= byId("queries").childElementCount;
  const settings = [...controls].filter(({ value }) => value)
    .map((control) => control.selectedOptions?.[0].text ?? `“${control.value}”`);
  const most = Math.max(MOST_PRINTED, shownOnScreen);
  const rest = matches.length > most ? " Filter them to print the others." : "";
  showFirst(most, `: ${settings.join(" · ")}.${rest} What is folded prints only once opened.`);
});
addEventListener("afterprint", () => {
  showFirst(shownOnScreen ?? PAGE_SIZE);
  shownOnScreen = undefined;
});
followAddress();
