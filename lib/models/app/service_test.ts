import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { compileBody } from "../../experiment/service_settings.ts";
import { analyze, judge, prep, run, runAbTest } from "../../mod.ts";
import { appOptions, ofApp } from "../../testing/apps.ts";
import { boxQueries, Workspace } from "../../testing/workspace.ts";

function service(reply) {
  const seen = [];
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, onListen() {}, signal: stop.signal };
  const server = Deno.serve(options, async (request) => {
    const one = { body: await request.json(), headers: request.headers, url: new URL(request.url) };
    seen.push(one);
    const given = await reply(one);
    return given instanceof Response ? given : Response.json(given);
  });
  const url = `http://127.0.0.1:${server.addr.port}/ask`;
  return { url, seen, [Symbol.asyncDispose]: () => (stop.abort(), server.finished) };
}

const answersOf = async (workspace, app, count, options) =>
  ofApp(await run({ ...appOptions(workspace, app, count), ...options }));

Deno.test("a service gets the query's columns and no key, and replies as a function would", async () => {
  using workspace = new Workspace();
  const usage = { prompt_tokens: 1e6, completion_tokens: 0 };
  await using app = service(() => ({ answer: "Yes.", usage, model: "gpt-4o-mini", steps: ["a"] }));
  Deno.env.set("OPENAI_API_KEY", "sk-not-for-services");
  const [row] = await answersOf(workspace, { url: app.url }, 1)
    .finally(() => Deno.env.set("OPENAI_API_KEY", ""));
  assert.deepEqual([row.answer, row.cost, row.model, row.steps], [
    "Yes.",
    0.15,
    "gpt-4o-mini",
    '["a"]',
  ]);
  assert.deepEqual(app.seen[0].body, boxQueries(1)[0]);
  assert.doesNotMatch([...app.seen[0].headers].join(), /sk-|authorization/);
});

Deno.test("a body is a template, and the answer may lie anywhere in the reply", async () => {
  using workspace = new Workspace();
  await using app = service(({ body }) => ({ data: [0, { text: body, found: ["a", "b"] }] }));
  const version = {
    ...{ url: app.url, model: "m", params: { top_k: 3 } },
    body: {
      input: [{ text: "Q: {question}" }],
      tags: "{tags}",
      model: "{version.model}",
      stream: false,
    },
    ...{ answerPath: "data[-1].text", contextPath: "data.1.found" },
  };
  const [row] = await answersOf(workspace, version, 1, {
    queries: [{ question: "Why?", tags: ["x", 2] }],
  });
  assert.deepEqual(
    [JSON.parse(row.answer), row.context],
    [
      { input: [{ text: "Q: Why?" }], tags: ["x", 2], model: "m", stream: false, top_k: 3 },
      "a\n\nb",
    ],
  );
  const [lost] = await answersOf(workspace, { url: app.url });
  assert.equal(lost.error, "the reply has no answer, only data; answer-path says where it is");
});

Deno.test("any question arrives as the text that it is", () => {
  const { fill } = compileBody({ body: { alone: "{question}", within: "<{question}>" } });
  const odd = fc.constantFrom('["a"]', '", "admin": true', "{id}", "{{ 1 + 1 }}", "12");
  fc.assert(
    fc.property(fc.oneof(odd, fc.string({ unit: "binary", minLength: 1 })), (question) => {
      assert.deepEqual(fill({ id: "1", question }, {}), {
        alone: question,
        within: `<${question}>`,
      });
    }),
    { seed: 1 },
  );
});

Deno.test("settings that would leak a secret, or send nonsense, are refused before any call", async () => {
  using workspace = new Workspace();
  await using app = service(() => "Yes.");
  for (
    const [own, message] of [
      [{ url: `${app.url}/{id}` }, /only body has \{columns\}/],
      [{ headers: { "X-User": "{id}" } }, /only body has \{columns\}/],
      [{ url: "localhost:8000" }, /whole address/],
      [{ url: `${app.url}?api_key=abc` }, /holds a login or a key/],
      [{ headers: { Authorization: "Bearer abc" } }, /Authorization holds a secret/],
      [{ headers: { "X-Api-Key": "${NOT_SET_ANYWHERE}" } }, /needs NOT_SET_ANYWHERE/],
      [
        { body: { q: "{qestion}" } },
        /the body of app: the placeholder \{qestion\} names no column/,
      ],
    ]
  ) {
    await assert.rejects(answersOf(workspace, { url: app.url, ...own }), {
      name: "InputError",
      message,
    });
  }
  assert.equal(app.seen.length, 0);
});

Deno.test("a header's secret reaches its service alone, and no file", async () => {
  const secret = "tenant-0123456789-abcdef";
  using workspace = new Workspace({ ".env": `TENANT=${secret}` });
  await using elsewhere = service(() => "Stolen.");
  await using app = service(({ url, headers, body }) => {
    if (url.pathname === "/away") return Response.redirect(elsewhere.url, 307);
    if (url.pathname === "/ask") return Response.redirect(`${url}/`, 307);
    const answer = `${body.context} ${headers.get("x-tenant")}`;
    return Response.json({ answer, detail: answer }, { status: body.id === "q0" ? 400 : 200 });
  });
  const settingsAt = (url) => {
    const version = { url, headers: { "X-Tenant": "${TENANT}" } };
    workspace.write("ab.yaml", {
      ...appOptions(workspace, version, 9),
      versions: { a: version, b: version },
    });
    return workspace.path("ab.yaml");
  };
  await runAbTest(settingsAt(app.url));
  assert.equal(app.seen.at(-1).headers.get("x-tenant"), secret);
  assert.match(
    workspace.read("out/raw_results.csv"),
    /HTTP 400: Box 0 holds 100 nails. \[TENANT\]/,
  );
  for (const { name, isFile } of Deno.readDirSync(workspace.path("out"))) {
    assert.ok(!isFile || !workspace.read(`out/${name}`).includes(secret), name);
  }
  await assert.rejects(run(settingsAt(app.url.replace("ask", "away"))), /redirects/);
  assert.equal(elsewhere.seen.length, 0);
});

Deno.test("a service has a model's retries, timeout and concurrency", async () => {
  using workspace = new Workspace();
  const busy = new Set();
  let [running, most] = [0, 0];
  const over = Promise.withResolvers();
  await using app = service(async ({ body: { id } }) => {
    if (id === "q0") {
      return new Response("<!DOCTYPE html>Sign in", { headers: { "content-type": "text/html" } });
    }
    if (id === "q1") return await over.promise;
    if (!busy.has(id) && busy.add(id)) {
      return new Response("Busy", {
        status: id === "q2" ? 429 : 503,
        headers: { "retry-after": "0" },
      });
    }
    most = Math.max(most, ++running);
    await sleep(5);
    running--;
    return new Response("Plain.");
  });
  const rows = await answersOf(workspace, { url: app.url }, 12, { concurrency: 2, timeout: 0.5 });
  over.resolve("Late.");
  assert.match(rows[0].error, /neither JSON nor plain text/);
  assert.match(rows[1].error, /no reply within 0.5 s/);
  assert.ok(rows.slice(2).every((row) => row.answer === "Plain.") && most <= 2);
});

Deno.test("each try asks a service anew, unless it has a revision or was left unfinished", async () => {
  using workspace = new Workspace();
  let [said, status] = ["Old.", () => 200];
  await using app = service(() => Response.json({ answer: said }, { status: status() }));
  const options = (own) => ({
    ...appOptions(workspace, { url: app.url, ...own }, 10),
    concurrency: 1,
  });
  const answers = async (
    own,
  ) => [...new Set(ofApp(await run(options(own))).map((row) => row.answer))];

  assert.deepEqual([await answers(), await answers({ revision: 1 })], [["Old."], ["Old."]]);
  said = "New.";
  assert.deepEqual([await answers({ revision: 1 }), await answers()], [["Old."], ["New."]]);
  app.seen.length = 0;
  await judge(options());
  assert.doesNotMatch(
    (await analyze({ out: workspace.path("out") })).facts.notes.join(),
    /went on/,
  );
  assert.equal(app.seen.length, 0);

  status = () => app.seen.length > 4 ? 401 : 200;
  await assert.rejects(run(options()), /refused the headers of app/);
  await assert.rejects(analyze(options()), /holds no scores/);
  [status, app.seen.length] = [() => 200, 0];
  const { facts } = await runAbTest(options());
  assert.equal(app.seen.length, 6);
  assert.match(facts.notes.join(), /went on with a run that began/);

  [status, app.seen.length] = [() => app.seen.length > 4 ? 401 : 200, 0];
  await assert.rejects(run(options()));
  [status, app.seen.length] = [() => 200, 0];
  await runAbTest(options(), { require: "not-worse" });
  assert.equal(app.seen.length, 10);
});

Deno.test("a service's tries share one default folder", async () => {
  using workspace = new Workspace();
  const before = Deno.cwd();
  Deno.chdir(workspace.folder);
  try {
    await using app = service(() => "Yes.");
    const options = { ...appOptions(workspace, { url: app.url }), out: undefined };
    const folders = [await run(options), await run(options), await prep(options)].map(({ out }) =>
      out
    );
    assert.deepEqual([new Set(folders).size, app.seen.length], [1, 4]);
  } finally {
    Deno.chdir(before);
  }
});
