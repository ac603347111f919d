import assert from "node:assert/strict";
import { checkTemplates, checkVersion, messagesFor } from "./messages.ts";
import { readQueries } from "./queries.ts";

const system = (content) => ({ role: "system", content });
const user = (content) => ({ role: "user", content });

/** What is sent for the first record, once the version has passed its check without a warning. */
async function sent(records, ...messages) {
  const set = await readQueries(records);
  const version = { kind: "chat", name: "v1", messages };
  checkTemplates([version], {}, set.columns);
  assert.deepEqual(checkVersion(version, { ...set, source: "set.jsonl" }), []);
  return messagesFor(version)(set.queries[0]);
}

Deno.test("a question that is a list of messages is sent as messages", async () => {
  const input = [system("Be brief."), user("Why {x}?")];
  const records = [{ input, ideal: "So" }];
  for (const name of ["{input}", "{{ question }}"]) {
    assert.deepEqual(await sent(records, user(name)), input);
    assert.deepEqual(await sent(records, system("Think."), user(`Q: ${name}`)), [
      system("Think."),
      user("Q: Why {x}?"),
    ]);
  }
  assert.deepEqual(await sent([{ messages: input }], user("{messages}")), input);
  assert.deepEqual(await sent(records, user("{{ input[1].content }}")), [input[1]]);
});

Deno.test("a list that does not end in a user's text is sent whole, or not at all", async () => {
  const input = [system("Say hi.")];
  assert.deepEqual(await sent([{ input }], user("{question}")), input);
  await assert.rejects(sent([{ input }], user("Q: {question}")), /\{question\} alone/);
});

Deno.test("a transcript inside a prompt stays JSON", async () => {
  const chat = [user("Hi")];
  const messages = await sent([{ chat }], system("Summarise."), user("{chat}"));
  assert.equal(messages[1].content, JSON.stringify(chat));
});

Deno.test("a field of the input asks the question", async () => {
  const records = [{ input: { country: "Peru" } }];
  assert.deepEqual(await sent(records, user("In {country}?")), [user("In Peru?")]);
});

Deno.test("every query is filled before any call, and the one that fails is named", async () => {
  const records = [{ id: "a", user: { name: "Kim" } }, { id: "b", user: {} }];
  await assert.rejects(sent(records, user("{user.name}")), {
    name: "InputError",
    message: /^the prompt of v1, with query b of set.jsonl: it has no user.name/,
  });
  await assert.rejects(sent(records, user("{{#user}}")), {
    message: /^the prompt of v1: .*Mustache/,
  });
});
