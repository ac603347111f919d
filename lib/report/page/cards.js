// A query's card, with its answers side by side. It follows pieces.js in one script.

function noteView({ name, text }) {
  return element("div", "note muted", element("span", "label", name), text);
}

/** It opens if it holds a word that is searched for. */
function foldedUnlessFound(summary, child, { words }) {
  const text = words.length > 0 && child.textContent.toLowerCase();
  return Object.assign(folded(summary, child), { open: words.some((word) => text.includes(word)) });
}

/** `other` is the answer that it stands beside. */
function answerView(answer, other, view) {
  const unscored = answer.flags.includes("failed") ? [] : answer.unscored ?? [];
  const flags = [...answer.flags, ...unscored.map((at) => `${view.measures[at].label} unscored`)];
  return element(
    "div",
    "answer",
    element(
      "div",
      "meta muted",
      answer.rounds && element("span", "", answer.rounds),
      ...answer.scores.map((score) => element("span", "tag", score)),
      ...flags.map((flag) => element("span", "tag warning", flag)),
    ),
    answer.text && answerText(answer.text, other?.text),
    answer.absent && plainText(answer.absent, "absent"),
    ...answer.notes.map(noteView),
    ...answer.folded.map(({ name, text }) => foldedUnlessFound(name, plainText(text), view)),
  );
}

/** Losses first. A gain that was made by not answering is not shown as one. */
function changeTags(query, version, { measures, measure: chosen }) {
  const gains = queryGains(query, version, measures);
  const unearned = withheld(query, version, measures);
  return measures.flatMap((measure, at) => {
    if (!gains[at] || (measure.kind === "detail" && at !== chosen)) return [];
    const text = `${measure.label} ${query.sides[version].changes[at]}`;
    if (gains[at] > 0 && unearned && isJudged(measure)) return [["", `${text}, by not answering`]];
    return [[!measure.direction ? "" : gains[at] > 0 ? "good" : "bad", text]];
  }).sort(([a], [b]) => (b === "bad") - (a === "bad"))
    .map(([tone, text]) => element("span", `tag change ${tone}`, text));
}

function versionColumn(query, version, view) {
  const { name, color } = view.versions[version];
  const { means, answers } = query.sides[version];
  const beside = query.sides[version > 0 ? 0 : Math.max(1, view.version)];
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
      hasMean && element("span", "mean muted", `${view.measures[shown].label} ${means[shown]}`),
    ),
    changes.length > 0 && element("div", "meta muted", ...changes),
    ...answers.map((answer) => answerView(answer, beside?.answers[0], view)),
  );
}

/** The chosen version stands beside the baseline, and any others are folded below them. */
export function queryCard(query, view) {
  const asked = query.sides.flatMap((side, version) => side ? [version] : []);
  const isShown = (version) => view.version < 1 || version === 0 || version === view.version;
  const sides = (versions) =>
    element("div", "sides", ...versions.map((version) => versionColumn(query, version, view)));
  const others = asked.filter((version) => !isShown(version));
  const columns = query.background.map(({ name }) => name).join(", ");
  const card = element(
    "article",
    "query",
    element(
      "div",
      "meta muted",
      ...changeTags(query, view.version, view),
      element("span", "id", query.id),
      query.category && element("span", "tag", query.category),
      query.parts.includes("must_pass") && element("span", "tag", "must pass"),
    ),
    inputElement(query.input, view.files),
    columns && foldedUnlessFound(`Show ${columns}`, inputElement(query.background), view),
    sides(asked.filter(isShown)),
    others.length > 0 &&
      foldedUnlessFound(`Other versions (${others.length})`, sides(others), view),
  );
  card.tabIndex = -1;
  return card;
}
