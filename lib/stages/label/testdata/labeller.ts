/** Labels as the page gives them, by a rule. They are model-labelled: no person gave them. */

export async function viewAt(url) {
  return await (await fetch(`${url}view`)).json();
}

export function post(url, name, body, headers = { origin: new URL(url).origin }) {
  return fetch(url + name, { method: "POST", body: JSON.stringify(body), headers });
}

/** Gives each open item `scoreOf(texts, card)` until `isEnough(view)`. Gives what it was shown. */
export async function labelAt(url, scoreOf, isEnough = (view) => view.verdict) {
  const shown = [];
  let view = await viewAt(url);
  while (view.card && !isEnough(view)) {
    shown.push(view);
    const { key, sides } = view.card.items.find(({ given }) => !given);
    const score = scoreOf(sides.map(({ text }) => text), view.card);
    view = await (await post(url, "label", { key, label: { score } })).json();
  }
  return { shown, view };
}

/** Model-written results. The judge's scores favour `bluffer`, who is right on one query in five. */
export function misjudged(count) {
  return Array.from({ length: count }, (_, n) =>
    ["careful", "bluffer"].map((version) => ({
      query_id: `q${n}`,
      version,
      question: `How many nails are in box ${n}?`,
      ground_truth: `${n + 100}`,
      answer: version === "careful" ? `It holds ${n + 100}.` : `Surely ${n % 5 ? 7 : n + 100}.`,
      correctness: version === "bluffer" ? 1 : n % 2,
    }))).flat();
}

export function isRight([answer], { fields }) {
  return +answer.includes(Object.fromEntries(fields).ground_truth);
}
