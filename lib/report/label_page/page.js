// The labelling page. The server keeps all state but this tab's own labels, which Undo takes back.
const SKIP = { key: "s", text: "skip", score: null };
const LONG_CHARS = 500;
const byId = (id) => document.getElementById(id);
const note = byId("note");
const mine = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]");

let view = {};
/** The look whose verdict the person has read, and gone on from. */
let passedLook;
let lastAction = Promise.resolve();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function words(text) {
  return element("div", { className: "words", dir: "auto" }, text);
}

function field([name, text]) {
  const title = name.replaceAll("_", " ").trim().replace(/^./, (first) => first.toUpperCase());
  // A long text scrolls, and the keyboard must be able to scroll it.
  const body = Object.assign(words(text), { tabIndex: 0 });
  return element("div", { className: "field" }, element("h2", {}, title), body);
}

const showsVerdict = () => view.verdict && (view.verdict.at !== passedLook || !view.card);
const openItem = () => showsVerdict() ? undefined : view.card?.items.find(({ given }) => !given);
const cardName = () => view.card?.items.map(({ key }) => key).join();

function answersOf(items) {
  const open = openItem();
  const isPair = open.sides.length > 1;
  return (isPair ? [open] : items).flatMap((item, number) =>
    item.sides.map(({ text, fields }, at) => {
      const title = isPair ? `Answer ${"AB"[at]}` : `Answer ${number + 1} of ${items.length}`;
      const tag = item.given ? element("span", { className: "tag" }, item.given) : "";
      const side = element("div", { className: "side" }, ...fields.map(field));
      side.append(element("h2", {}, title, tag), words(text));
      if (item === open && !isPair) side.setAttribute("aria-current", "true");
      return side;
    })
  );
}

function draw(isNewCard) {
  const { labelled, nextLook, total, unit, card, verdict, finished } = view;
  const isAsking = Boolean(openItem());
  byId("card").hidden = byId("ask").hidden = !isAsking;
  byId("end").hidden = isAsking;
  byId("undo").disabled = finished || mine.length === 0;
  byId("finish").disabled = finished;
  byId("more").hidden = finished || !card;
  const target = isAsking && nextLook > labelled ? nextLook : total;
  byId("standing").textContent = `${labelled} of ${total} ${unit}.` +
    (target < total ? ` Next look at ${target}.` : "");
  Object.assign(byId("progress"), { max: isAsking ? target : 1, value: isAsking ? labelled : 1 });
  tell(view.problem);
  if (!isAsking) {
    byId("why").textContent = finished
      ? "Your labels are kept. You can close this tab."
      : card
      ? "That is enough to settle it."
      : "Everything is labelled.";
    // The server has escaped every text in it, as in the report.
    byId("verdict").innerHTML = verdict?.html ?? "";
    return scrollTo(0, 0);
  }
  byId("asks").textContent = view.asks;
  byId("choices").replaceChildren(...[...view.choices, SKIP].map(button));
  // The context keeps its place while the answers to it are labelled.
  if (isNewCard) byId("fields").replaceChildren(...card.fields.map(field));
  byId("card").classList.toggle("long", byId("fields").textContent.length > LONG_CHARS);
  byId("answers").replaceChildren(...answersOf(card.items));
  if (isNewCard) [window, byId("fields")].forEach((scroller) => scroller.scrollTo(0, 0));
  else document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function button(choice) {
  const { key, text } = choice;
  const hint = key === text.toLowerCase() ? [] : [element("kbd", {}, key.toUpperCase()), " "];
  const title = text[0].toUpperCase() + text.slice(1);
  return element("button", { type: "button", onclick: () => give(choice) }, ...hint, title);
}

function tell(problem = "") {
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
}

async function send(name, body) {
  const request = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(name, request).catch(() => {
    throw new Error("promptab label has stopped. The labels before this one are kept.");
  });
  if (!response.ok) throw new Error(await response.text());
  return await response.json();
}

/** Actions take their turn, so that quick keys label the answers in order. */
function act(action) {
  lastAction = lastAction.then(async () => {
    const before = openItem() && cardName();
    view = await action() ?? view;
    sessionStorage.setItem(location.pathname, JSON.stringify(mine));
    draw(cardName() !== before);
  }).catch((error) => tell(error.message));
}

function give({ score }) {
  const seen = cardName();
  act(async () => {
    const key = openItem()?.key;
    // A key that was pressed before this query showed cannot be meant for it.
    if (!key || cardName() !== seen) return;
    const label = { score, note: note.value.trim() || undefined };
    const next = await send("label", { key, label });
    mine.push({ key, note: note.value });
    note.value = "";
    return next;
  });
}

function undo() {
  act(async () => {
    if (mine.length === 0 || view.finished) return;
    const next = await send("label", { key: mine.at(-1).key, label: null });
    note.value = mine.pop().note;
    return next;
  });
}

byId("undo").onclick = undo;
byId("finish").onclick = () =>
  act(async () => ({ ...view, card: undefined, ...await send("finish", {}) }));
byId("more").onclick = () => act(() => void (passedLook = view.verdict.at));

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === note) {
    if (event.key === "Enter" || event.key === "Escape") note.blur();
    return;
  }
  // On a keyboard of another script, or one whose digits need Shift, the key's place counts.
  const isPlain = /^[a-z\d]$/i.test(event.key);
  const key = (isPlain ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
  const choice = [...view.choices ?? [], SKIP].find((each) => each.key === key);
  if (event.repeat || !(choice || key === "u" || key === "w")) return;
  event.preventDefault();
  if (choice) give(choice);
  else if (key === "u") undo();
  else note.focus();
});

act(() => send("view"));
