// A query's card, with its answers side by side. It sets text only, never markup.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function passage(className, text) {
  return Object.assign(element("p", className, text), { dir: "auto" });
}

function labelled([label, text]) {
  return element("div", "labelled", element("span", "label", label), passage("", text));
}

/** It opens if it holds a word that is searched for. */
function folded(summary, children, { words }) {
  const text = words.length > 0 &&
    children.map((each) => each.textContent).join("\n").toLowerCase();
  const details = element("details", "", element("summary", "", summary), ...children);
  return Object.assign(details, { open: words.some((word) => text.includes(word)) });
}

function claimItem({ statement, supported }) {
  const mark = element("span", `tag ${supported ? "good" : "bad"}`);
  mark.append(supported ? "supported" : "not supported");
  return element("li", "", mark, " ", statement);
}

function answerView(answer, view) {
  const unscored = answer.flags.includes("failed") ? [] : answer.unscored ?? [];
  const flags = [...answer.flags, ...unscored.map((at) => `${view.measures[at].label} unscored`)];
  return element(
    "div",
    "answer",
    element(
      "div",
      "meta",
      answer.rounds && element("span", "", answer.rounds),
      ...answer.scores.map((score) => element("span", "tag", score)),
      ...flags.map((flag) => element("span", "tag warning", flag)),
    ),
    answer.text && passage("text", answer.text),
    answer.absent && passage("absent", answer.absent),
    ...answer.notes.map(labelled),
    answer.claims && element("ul", "claims", ...answer.claims.map(claimItem)),
    ...answer.folded.map(([label, text]) => folded(label, [passage("", text)], view)),
  );
}

/** Losses first. A gain that was made by not answering is not shown as one. */
function changeTags(query, version, { measures, measure: chosen }) {
  const gains = queryGains(query, version, measures);
  const unearned = withheld(query, version, measures);
  return measures.flatMap((measure, at) => {
    if (
      !gains[at] || !(at === chosen || measure.kind === "score" || measure.kind === "answering")
    ) {
      return [];
    }
    const text = `${measure.label} ${query.sides[version].changes[at]}`;
    if (gains[at] > 0 && unearned && isJudged(measure)) return [["", `${text}, by not answering`]];
    return [[!measure.direction ? "" : gains[at] > 0 ? "good" : "bad", text]];
  }).sort(([a], [b]) => (b === "bad") - (a === "bad"))
    .map(([tone, text]) => element("span", `tag change ${tone}`, text));
}

function versionColumn(query, version, view) {
  const { name, color } = view.versions[version];
  const { means, answers } = query.sides[version];
  const shown = Math.max(0, view.measure);
  // The chosen version's changes head the card, and a lone answer's scores are its mean.
  const changes = version === view.version ? [] : changeTags(query, version, view);
  const hasMean = answers.length > 1 || view.measures[shown].kind !== "score";
  return element(
    "div",
    "side",
    element(
      "h4",
      "",
      element("span", `version series-${color}`, name),
      hasMean && element("span", "mean", `${view.measures[shown].label} ${means[shown]}`),
    ),
    changes.length > 0 && element("div", "meta", ...changes),
    ...answers.map((answer) => answerView(answer, view)),
  );
}

/** The chosen version stands beside the baseline, and any others are folded below them. */
export function queryCard(query, view) {
  const asked = query.sides.flatMap((side, version) => side ? [version] : []);
  const isShown = (version) => view.version < 1 || version === 0 || version === view.version;
  const sides = (versions) =>
    element("div", "sides", ...versions.map((version) => versionColumn(query, version, view)));
  const others = asked.filter((version) => !isShown(version));
  const card = element(
    "article",
    "query",
    element(
      "div",
      "meta",
      ...changeTags(query, view.version, view),
      element("span", "id", query.id),
      query.category && element("span", "tag", query.category),
    ),
    element("h3", "", query.question ?? `Query ${query.id}`),
    query.expected && labelled(["Expected", query.expected]),
    query.inputs.length > 0 && folded("Context and inputs", query.inputs.map(labelled), view),
    sides(asked.filter(isShown)),
    others.length > 0 && folded(`Other versions (${others.length})`, [sides(others)], view),
  );
  card.tabIndex = -1;
  return card;
}
