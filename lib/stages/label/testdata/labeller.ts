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
    const { key, answers } = view.card.items.find(({ key }) => key === view.card.next);
    const score = scoreOf(answers, view.card);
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

/** The texts of a card's input, by name. */
export function partsOf({ input }) {
  return Object.fromEntries(input.map(({ name, text }) => [name, text]));
}

export function isRight([answer], card) {
  return +answer.includes(partsOf(card).ground_truth);
}

/** Model-written tickets with no ids. `tier` is blank in some, and no first prompt uses `shop`. */
export function tickets(count) {
  return Array.from({ length: count }, (_, n) => ({
    ticket: `Parcel ${n} is late.`,
    tier: n % 3 ? "gold" : "",
    shop: `Shop ${n % 4}`,
    ground_truth: n % 2 ? "refund" : "resend",
  }));
}

/** Options for `tickets`, against a server that replies with a prompt's first word. */
export function ticketOptions(server, out, columns = "{ticket} {tier}") {
  return {
    queries: tickets(30),
    versions: { old: { prompt: `refund ${columns}` }, new: { prompt: `resend ${columns}` } },
    model: "gpt-4o-mini",
    baseUrl: server.url,
    match: "exact",
    rounds: 1,
    out,
    quiet: true,
  };
}
