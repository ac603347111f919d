import assert from "node:assert/strict";
import { contentOf, gistOf, isSameQuery, possibleGistsOf, repeatsAmong } from "./identity.ts";

const ticket = { id: "1", ticket: "My parcel is late.", tier: "gold" };
const withPicture = (id, name, hash) => ({
  id,
  question: "What is this?",
  photo: name,
  __attachments: [{ column: "photo", name, mediaType: "image/png", hash }],
});

Deno.test("a query stays the same under another id, truth, criteria, slice or column", () => {
  const later = {
    ...ticket,
    id: "2",
    ground_truth: "Refund",
    criteria: "Apologises",
    category: "post",
    group: "a",
    must_pass: true,
    note: "A far longer cell than the ticket itself, added later.",
  };
  assert.ok(isSameQuery(contentOf({ ...ticket, ground_truth: "Wait" }), contentOf(later)));
  assert.ok(possibleGistsOf(later).includes(gistOf(ticket)));
  assert.ok(possibleGistsOf({ ...ticket, context: "Terms." }).includes(gistOf(ticket)));
});

Deno.test("an edited cell makes another query, but only a new main text makes an unseen one", () => {
  assert.ok(!isSameQuery(contentOf(ticket), contentOf({ ...ticket, tier: "free" })));
  assert.ok(possibleGistsOf({ ...ticket, tier: "free" }).includes(gistOf(ticket)));
  assert.ok(!possibleGistsOf({ ...ticket, ticket: "It is broken." }).includes(gistOf(ticket)));
});

Deno.test("an attached file counts by its content, and not by its name", () => {
  const [cat, renamed, dog] = [["1", "a.png", "c"], ["2", "b.png", "c"], ["3", "a.png", "d"]]
    .map((each) => withPicture(...each));
  assert.ok(isSameQuery(contentOf(cat), contentOf(renamed)));
  assert.ok(!isSameQuery(contentOf(cat), contentOf(dog)));
  assert.ok(!possibleGistsOf(dog).includes(gistOf(cat)));
  assert.deepEqual([...repeatsAmong([cat, renamed, dog], ["question"])], [["2", "1"]]);
});
