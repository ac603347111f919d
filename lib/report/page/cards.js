// A query's card, with its answers side by side. It follows pieces.js in one script.

const tag = (text, tone = "") => element("span", `tag ${tone}`, text);

/** `other` is the answer shown beside this one, from which differences are marked. */
function answerView({ text, tags, flags, notes }, other) {
  const marks = [...tags.map((each) => tag(each)), ...flags.map((each) => tag(each, "warning"))];
  const meta = element("div", "meta", ...marks);
  return element("div", "answer", meta, answerText(text, other?.text), inputElement(notes));
}

/** Losses come first. A detail, such as latency, is shown only when it is the chosen measure. */
function changeTags(side, { measures, measure }) {
  return (side?.changes ?? [])
    .filter((change, at) => change?.text && (measures[at].kind !== "detail" || at === measure))
    .sort((a, b) => (b.tone === "bad") - (a.tone === "bad"))
    .map(({ text, tone = "" }) => tag(text, `change ${tone}`));
}

function versionColumn(query, version, view) {
  const { name, color } = view.versions[version];
  const side = query.sides[version];
  const beside = query.sides[version > 0 ? 0 : Math.max(1, view.version)];
  const shown = Math.max(0, view.measure);
  // A lone answer's score is its mean, and the chosen version's changes are at the card's top.
  const hasMean = side.answers.length > 1 || view.measures[shown].kind !== "score";
  const heading = element(
    "h4",
    "meta",
    element("span", `version series-${color}`, name),
    hasMean && element("span", "muted", `${view.measures[shown].label} ${side.means[shown]}`),
    ...version === view.version ? [] : changeTags(side, view),
  );
  const answers = side.answers.map((answer) => answerView(answer, beside?.answers[0]));
  return element("div", "side", heading, ...answers);
}

/** The chosen version stands beside the baseline, and any others are folded below them. */
export function queryCard(query, view) {
  const { shown = [], others } = Object.groupBy(
    query.sides.flatMap((side, version) => side ? [version] : []),
    (version) => view.version < 1 || [0, view.version].includes(version) ? "shown" : "others",
  );
  const sides = (versions) =>
    element("div", "sides", ...versions.map((version) => versionColumn(query, version, view)));
  const card = element(
    "article",
    "query",
    element(
      "div",
      "meta",
      ...changeTags(query.sides[view.version], view),
      element("span", "id muted", query.id),
      query.category && tag(query.category),
      query.parts.includes("must_pass") && tag("must pass"),
    ),
    inputElement(query.input, view.files),
    sides(shown),
    others && folded(`Other versions (${others.length})`, sides(others)),
  );
  for (const part of card.querySelectorAll("details.part")) {
    part.open = view.words.some((word) => part.lastChild.textContent.toLowerCase().includes(word));
  }
  return Object.assign(card, { tabIndex: -1 });
}
