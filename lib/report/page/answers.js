// The search, the filters and the order of report.html. It follows cards.js in one
// script. The view is kept in the address, as in #answers?filter=worse&metric=correctness.

const PAGE_SIZE = 20;
const MOST_PRINTED = 500;
const { measures, versions, limit, files, queries } = JSON.parse(byId("data").textContent);
const controls = byId("controls").elements;
const grouped = (count) => count.toLocaleString("en");
const answering = measures.findIndex(({ kind }) => kind === "answering");
const sectionIn = (hash) => hash.slice(1).split("?")[0];
const isPaired = queries.some((query) => query.sides.some((side) => side?.changes));

/** The state of the controls. A `version` or a `measure` of -1 means any. */
const view = { measures, versions, files };
let matches = [];

const sidesOf = ({ sides }) => (view.version < 0 ? sides : [sides[view.version]]).filter(Boolean);
const answersOf = (query) => sidesOf(query).flatMap((side) => side.answers);
const flagsOf = (query) => answersOf(query).flatMap((answer) => answer.flags);
const flagged = (...flags) => (query) => flagsOf(query).some((flag) => flags.includes(flag));

function gains(query) {
  const gainOf = (side) => view.measure < 0 ? side.gain : side.changes?.[view.measure]?.gain;
  return sidesOf(query).flatMap((side) => gainOf(side) ?? []);
}

/** A query's values of the chosen (or else the deciding) measure, signed so that more is better. */
function merits(query) {
  const at = Math.max(0, view.measure);
  return sidesOf(query).flatMap((side) => side.values[at] ?? [])
    .map((value) => value * (measures[at].direction || 1));
}

function isUnscored(query) {
  const chosen = view.measure < 0 ? measures : [measures[view.measure]];
  return flagged("failed", ...chosen.map(({ label }) => `${label} unscored`))(query);
}

// Each filter or order has a name for the URL, a function, a label, and a label for metrics with
// no known direction. An order sorts by its function's value, the lowest first.
const FILTERS = [
  ["all", () => true, "All queries"],
  ["worse", (query) => gains(query).some((gain) => gain < 0), "Got worse", "Went down"],
  ["better", (query) => gains(query).some((gain) => gain > 0), "Got better", "Went up"],
  ["same", (query) => Math.max(...gains(query).map(Math.abs)) === 0, "No gain or loss"],
  [
    "flipped",
    (query) => sidesOf(query).some((side) => side.flipped?.[Math.max(0, view.measure)]),
    "Flipped between rounds",
  ],
  ["unscored", isUnscored, "Failed or unscored"],
  [
    "unanswered",
    (query) => sidesOf(query).some(({ values }) => (values[answering] ?? 1) < 1),
    "Did not answer",
  ],
  ["declined", flagged("declined"), "Declined to answer"],
  ["cut", flagged("cut off"), "Cut off"],
  ["evaded", flagged("evaded", "copied the context"), "Evaded or copied"],
];
const ORDERS = [
  ["regressions", (query) => Math.min(...gains(query)), "Losses first", "Falls first"],
  ["gains", (query) => -Math.max(...gains(query)), "Gains first", "Rises first"],
  ["worst", (query) => Math.min(...merits(query)), "Worst first", "Lowest first"],
  ["best", (query) => -Math.max(...merits(query)), "Best first", "Highest first"],
];
/** A split has no pairs, and the baseline is no better or worse than itself. */
const NEED_PAIRS = ["worse", "better", "same", "regressions", "gains"];

/** The text to search: the query's own, and that of the chosen version's answers. */
function searchText(query) {
  return (query.searchTexts ??= {})[view.version] ??= [
    { text: `${query.id}\n${query.category}` },
    ...query.input,
    ...answersOf(query).flatMap((answer) => [answer, ...answer.notes]),
  ].map(({ text }) => text).join("\n").toLowerCase();
}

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

/** Fills the controls, sets them to the `wanted` values, and draws the queries that match. */
function draw(wanted) {
  /** Each option is a value with its label. The first is the default. */
  function choose(name, options) {
    const select = controls[name];
    select.replaceChildren(...options.map(([value, label = value]) => new Option(label, value)));
    select.selectedIndex = Math.max(0, options.findIndex(([value]) => value === wanted.get(name)));
    select.closest("label").hidden = options.length < 2;
    return select.value;
  }
  function chooseRule(name, rules, countOf = () => "") {
    const isDirected = measures[view.measure]?.direction !== 0;
    const options = rules
      .filter(([value]) => (isPaired && view.version !== 0) || !NEED_PAIRS.includes(value))
      .map((
        [value, rule, label, plain = label],
      ) => [value, (isDirected ? label : plain) + countOf(rule)]);
    const chosen = choose(name, options);
    return rules.find(([value]) => value === chosen)[1];
  }
  // A value from the URL is offered even if no query here has it, or "All" would be selected.
  const chooseAmong = (name, texts) => {
    const distinct = [...new Set([...texts, wanted.get(name)])].filter(Boolean).sort();
    return choose(name, [["", "All"], ...distinct.map((text) => [text])]);
  };

  const [[baseline], ...challengers] = versions.map(({ name }) => [name]);
  const [any, named] = [["", "Any version"], [...challengers, [
    baseline,
    `${baseline} (baseline)`,
  ]]];
  const version = choose("challenger", isPaired ? [...named, any] : [any, ...named]);
  const metric = choose("metric", [["", "Any metric"], ...measures.map((m) => [m.name, m.label])]);
  view.version = versions.findIndex(({ name }) => name === version);
  view.measure = measures.findIndex(({ name }) => name === metric);
  view.words = controls.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const category = chooseAmong("category", queries.map((query) => query.category));
  const part = chooseAmong("part", queries.flatMap((query) => query.parts));
  const asked = queries.filter((query) =>
    (isPaired || sidesOf(query).length > 0) && (!category || query.category === category) &&
    (!part || query.parts.includes(part)) &&
    view.words.every((word) => searchText(query).includes(word))
  );
  const keeps = chooseRule("filter", FILTERS, (rule) => ` (${grouped(asked.filter(rule).length)})`);
  const rankOf = chooseRule("order", ORDERS);
  const ranked = asked.filter(keeps).map((query) => ({ query, rank: rankOf(query) }))
    .sort((a, b) => a.rank - b.rank || 0).map(({ query }) => query);
  // A query that is asked for by its id comes first, whatever the filters would hide.
  const id = controls.search.value.trim().toLowerCase();
  matches = [...new Set([...queries.filter((query) => query.id.toLowerCase() === id), ...ranked])];
  byId("queries").replaceChildren();
  showFirst(PAGE_SIZE);
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("href", addressOf(sectionIn(link.hash)));
  }
}

function addressOf(section) {
  const changed = [...controls].filter(({ selectedIndex, value }) => selectedIndex ?? value);
  const settings = new URLSearchParams(changed.map(({ name, value }) => [name, value]));
  return `#${section}${changed.length > 0 ? `?${settings}` : ""}`;
}

/** Scrolls to a section and focuses it. The browser cannot, as the hash also holds the view. */
function goTo(section) {
  byId(section)?.scrollIntoView();
  byId(section)?.focus({ preventScroll: true });
}

/** Applies the URL. On Back and Forward, whose entries have a state, the browser scrolls itself. */
function followAddress() {
  const section = sectionIn(location.hash);
  if (!view.words || addressOf(section) !== (location.hash || "#")) {
    const wanted = new URLSearchParams(location.hash.slice(1 + section.length));
    controls.search.value = wanted.get("search") ?? "";
    draw(wanted);
  }
  if (history.state) return;
  goTo(section);
  history.replaceState({}, "");
}

byId("controls").addEventListener("input", ({ target }) => {
  draw(new URLSearchParams(addressOf("").slice(1)));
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
  // A click on a link to the current URL fires no popstate event.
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

if (limit) {
  const note = `Texts of over ${grouped(limit)} characters are shortened where marked`;
  byId("controls").before(element("p", "", `${note}, and the search does not see the rest.`));
}
followAddress();
