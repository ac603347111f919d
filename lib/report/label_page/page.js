// The labelling page. It follows pieces.js in one script, and draws the view that the server sends.
const SKIP = { key: "s", text: "skip", score: null };
/** An input that is longer, or has more parts, stands beside the answers and not above them. */
const [LONG_CHARS, MANY_PARTS] = [500, 3];
/** A tap this soon after an answer showed is the second half of a double tap. */
const DOUBLE_TAP_MS = 400;
const note = byId("note");

let view = {};
/** Whether the person has read the verdict, and gone on. */
let wantsMore = false;

const isAsking = () => Boolean(view.card) && (!view.verdict || wantsMore);
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

function answerSides({ items, next, pair }) {
  const all = items.flatMap(({ answers }) => answers);
  const sides = items.flatMap((item) => item.answers.map((text) => ({ item, text })));
  return sides.map(({ item, text }, at) => {
    const title = pair ? `Answer ${"AB"[at]}` : `Answer ${at + 1} of ${items.length}`;
    const tag = pair?.count > 1 ? `pair ${pair.number} of ${pair.count}` : item.given;
    const heading = element("h2", "", title, " ", tag && element("span", "tag", tag));
    const answer = answerText(text, all[at === 0 ? 1 : at - 1]);
    const side = element("div", "side", heading, answer, inputElement(item.input));
    if (item.key === next && !pair) side.setAttribute("aria-current", "true");
    return side;
  });
}

function keyButton(key, title, onclick) {
  const hint = key !== title.toLowerCase() && element("kbd", "", key.toUpperCase());
  return Object.assign(element("button", "", hint, " ", title), { type: "button", onclick });
}

function toggleContext() {
  const passages = [...document.querySelectorAll(".part > details")];
  const open = passages.some((passage) => !passage.open);
  for (const passage of passages) passage.open = open;
}

/** `before` is the card that was shown until now. */
function drawCard(card, before) {
  byId("asks").textContent = card.asks;
  const buttonFor = (choice) => keyButton(choice.key, capitalized(choice.text), () => give(choice));
  byId("choices").replaceChildren(...[...view.choices, SKIP].map(buttonFor), note);
  byId("answers").replaceChildren(...answerSides(card));
  // While the same input's answers are labelled, it keeps its scroll position and open sections.
  if (card.key === before?.key) {
    const next = document.querySelector("[aria-current]") ?? byId("answers");
    const { top, bottom } = next.getBoundingClientRect();
    const [header, footer] = document.querySelectorAll("header, footer");
    if (top < header.offsetHeight || bottom > innerHeight - footer.offsetHeight) {
      next.scrollIntoView();
    }
    return;
  }
  const input = inputElement(card.input, card.files);
  const unfold = Object.assign(keyButton("c", "Whole context", toggleContext), { id: "unfold" });
  input.querySelector(".part:has(> details)")?.prepend(unfold);
  for (const viewer of input.querySelectorAll(".file details")) viewer.open = true;
  byId("input").replaceChildren(input);
  const isLong = input.textContent.length > LONG_CHARS || card.input.length > MANY_PARTS ||
    card.input.some(({ file }) => file);
  byId("card").classList.toggle("long", isLong);
  scrollTo(0, 0);
}

function drawEnd({ card, verdict, isFinished }) {
  const open = verdict ? "" : "They do not settle it yet: the report has the standing so far. ";
  byId("why").textContent = isFinished
    ? `Your labels are kept. ${open}You can close this tab.`
    : card
    ? "That is enough to settle it."
    : "Everything is labelled.";
  byId("more").hidden = !card;
  // The server has escaped every text in it, as in the report.
  byId("verdict").innerHTML = verdict || "";
  scrollTo(0, 0);
}

function draw(before) {
  const { labelled, nextLook, total, unit, last, isFinished } = view;
  byId("card").hidden = byId("ask").hidden = !isAsking();
  byId("end").hidden = isAsking();
  byId("undo").disabled = isFinished || !last;
  byId("finish").disabled = isFinished;
  const target = isAsking() && nextLook > labelled ? nextLook : total;
  byId("standing").textContent = `${labelled} of ${total} ${unit}.` +
    (target < total ? ` A verdict may come at ${target}.` : "");
  Object.assign(byId("progress"), { max: target, value: isAsking() ? labelled : target });
  byId("last").hidden = !last;
  byId("last").textContent = last && `Last: ${capitalized(last.given)}, for “${last.text}”`;
  note.value = view.note ?? "";
  tell(view.problem);
  if (isAsking()) drawCard(view.card, before);
  else drawEnd(view);
}

function tell(problem = "") {
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
}

/** Sends an action and draws the new view. Other actions are ignored until it has been seen. */
async function act(name, body) {
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(name, request).catch(() => {
      throw new Error("promptab label has stopped. The labels before this one are kept.");
    });
    if (!response.ok) throw new Error(await response.text());
    const before = isAsking() ? view.card : undefined;
    view = await response.json();
    wantsMore = false;
    draw(before);
  } catch (error) {
    tell(error.message);
  }
  setTimeout(() => document.body.ariaBusy = "false", DOUBLE_TAP_MS);
}

function give({ score }) {
  if (!isAsking()) return;
  act("label", { key: view.card.next, label: { score, note: note.value.trim() || undefined } });
}

byId("undo").onclick = () => act("undo", { id: view.last.id });
byId("finish").onclick = () => {
  // Finishing labels nothing, so it need not wait. A second tap would find the server gone.
  byId("finish").disabled = true;
  document.body.ariaBusy = "false";
  act("finish", {});
};
byId("more").onclick = () => {
  wantsMore = true;
  draw();
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === note) {
    if (event.key === "Enter" || event.key === "Escape") note.blur();
    return;
  }
  // On a non-Latin keyboard, or one whose digits need Shift, the physical key is used.
  const isPlain = /^[a-z\d]$/i.test(event.key);
  const key = (isPlain ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
  const choice = [...view.choices ?? [], SKIP].find((each) => each.key === key);
  const others = { u: () => byId("undo").click(), w: () => note.focus(), c: toggleContext };
  if (event.repeat || !(choice || Object.hasOwn(others, key))) return;
  event.preventDefault();
  if (choice) give(choice);
  else others[key]();
});

// A column taller than the window sticks by its bottom edge, for which the CSS needs its height.
const heights = new ResizeObserver((columns) => {
  for (const { target } of columns) {
    target.style.setProperty("--height", `${target.offsetHeight}px`);
  }
});
for (const column of byId("card").children) heights.observe(column);

act("view");
