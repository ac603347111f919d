import assert from "node:assert/strict";
import { requestedWaitMs } from "./faults.ts";

Deno.test("the requested wait is read in each server's form", () => {
  const waitOf = (headers, complaint = "") =>
    requestedWaitMs({ headers: new Headers(headers), complaint });
  const exhausted = (reset) => ({
    "x-ratelimit-remaining-tokens": "0",
    "x-ratelimit-reset-tokens": reset,
  });
  assert.equal(waitOf({ "retry-after-ms": "12", "retry-after": "9" }), 12);
  assert.equal(waitOf({ "retry-after": "90" }), 90_000);
  assert.equal(waitOf({ "retry-after": "0" }), 0);
  assert.equal(waitOf({ "retry-after": new Date(0).toUTCString() }), 0);
  assert.equal(waitOf(exhausted("6m0s")), 360_000);
  assert.equal(waitOf(exhausted("12ms")), 12);
  assert.equal(waitOf(exhausted("7")), 7000);
  assert.equal(waitOf({}, "Rate limit reached. Please try again in 1.5s."), 1500);
  assert.equal(waitOf(exhausted("-1")), undefined);
  assert.equal(
    waitOf({ "x-ratelimit-remaining-tokens": "5", "x-ratelimit-reset-tokens": "1s" }),
    undefined,
  );
  assert.equal(waitOf({}), undefined);
});
