import assert from "node:assert/strict";
import { Environment } from "../../environment.ts";
import { needs } from "../../testing/programs.ts";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { judge, run, runAbTest } from "../../mod.ts";
import { failure, fakeServer } from "../../testing/server.ts";
import { BOX_PROMPTS, boxAnswer, boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";
import { Journal } from "../../store/journal.ts";
import { Coordinator } from "./coordinator.ts";
import { freePort, startValkey, VALKEY } from "../../testing/valkey.ts";

const test = (name, fn) => Deno.test({ name, fn, ...needs(VALKEY) });
const reply = ({ prompt, isJudge }) =>
  isJudge ? JSON.stringify({ score: prompt.includes("screws") ? 0 : 1 }) : boxAnswer(prompt);
const keyOf = ({ headers }) => headers.get("authorization")?.replace("Bearer ", "");

function settings(space, server, more = {}) {
  const queries = boxQueries(20);
  const common = { baseUrl: server.url, model: "m", rounds: 2, quiet: true };
  return { ...BOX_PROMPTS, ...common, queries, out: space.path("out"), ...more };
}

/** The same experiment, for the command line. */
function flags(space, server, valkey) {
  space.write("queries.json", boxQueries(20));
  const { promptV1, promptV2 } = BOX_PROMPTS;
  return [
    ...["run", "--queries-file", "queries.json", "--prompt-v1", promptV1, "--prompt-v2", promptV2],
    ...["--base-url", server.url, "--model", "m", "--rounds", "2", "--out", "out"],
    ...["--queue", valkey.url],
  ];
}

function startWorker(space, valkey, server, key, more = [], env = {}) {
  const args = ["worker", "--queue", valkey.url, "--base-url", server.url, ...more];
  const process = space.spawn(args, { OPENAI_API_KEY: key, ...env });
  let isAlive = true;
  const exit = exitOf(process).finally(() => isAlive = false);
  const stop = (signal) => (isAlive && process.kill(signal), exit);
  return { exit, stop, [Symbol.asyncDispose]: () => stop("SIGKILL") };
}

async function until(condition) {
  while (!await condition()) await sleep(20);
}

/** The server's raw reply to one command. */
async function command({ port }, line) {
  const link = await Deno.connect({ hostname: "127.0.0.1", port });
  await link.write(new TextEncoder().encode(`${line}\r\nQUIT\r\n`));
  return await new Response(link.readable).text();
}
/** A script that gives all that the server holds. */
const EVERYTHING =
  "local all = {} for _, key in ipairs(redis.call('keys', '*')) do all[#all + 1] = {key, redis.call('dump', key)} end return all";
const jobsIn = async (valkey) =>
  (await command(valkey, "KEYS promptab:*-*-*")).match(/promptab:\S+/g) ?? [];

test("three workers, one killed midway, give the rows of a single process", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  const keys = new Set();
  let callsOfC = 0;
  await using server = fakeServer(async (seen) => {
    const key = keyOf(seen);
    if (key) await until(() => keys.add(key).size === 3);
    if (key === "key-c" && ++callsOfC === 3) await c.stop("SIGKILL");
    await sleep(key ? 20 : 0);
    return reply(seen);
  });
  await using _a = startWorker(space, valkey, server, "key-a", ["--concurrency", "2"]);
  await using _b = startWorker(space, valkey, server, "key-b", [
    "--concurrency",
    "2",
    "--model",
    "m",
  ]);
  await using c = startWorker(space, valkey, server, "key-c", ["--concurrency", "2"]);

  const options = settings(space, server, { queue: valkey.url });
  const { verdict } = await runAbTest(options);
  const sent = server.requests.length;
  assert.equal((await c.exit).code, 137);
  assert.ok(server.requests.every(keyOf));
  assert.deepEqual(await jobsIn(valkey), []);

  const alone = settings(space, server, { out: space.path("alone") });
  assert.deepEqual((await runAbTest(alone)).verdict.comparisons[0], verdict.comparisons[0]);
  const timeless = (rows) => rows.map((row) => ({ ...row, latency_sec: 0, answered_at: 0 }));
  assert.deepEqual(timeless(await judge(options)), timeless(await judge(alone)));
  // Only what the killed worker had in hand is asked twice.
  assert.ok(sent - (server.requests.length - sent) <= 2);
});

test("a killed coordinator collects its jobs later, and no secret is stored", async () => {
  const password = "p@ss/w0rd";
  await using valkey = await startValkey(["--requirepass", password]);
  using space = new Workspace();
  await using server = fakeServer(async (seen) => {
    if (server.requests.length === 30) first.kill("SIGKILL");
    await sleep(10);
    return reply(seen);
  });
  await using worker = startWorker(space, valkey, server, "key-secret", [], {
    QUEUE_PASSWORD: password,
  });
  const url = valkey.url.replace("//", `//:${encodeURIComponent(password)}@`);
  const first = space.spawn(flags(space, server, { url }));
  const logs = [await exitOf(first)];
  await until(() => server.requests.length === 80);

  const stored = await command(valkey, `AUTH ${password}\r\nEVAL "${EVERYTHING}" 0`);
  assert.match(stored, /nails/);
  logs.push(await worker.stop("SIGTERM"), await space.ab(flags(space, server, { url })));
  assert.deepEqual(logs.map(({ code }) => code), [137, 0, 0], JSON.stringify(logs));
  assert.equal(server.requests.length, 80);
  assert.equal(space.read("out/raw_results.csv").match(/^q\d+,/gm).length, 80);

  const files = readdirSync(space.path("out")).map((name) => space.read(`out/${name}`));
  assert.doesNotMatch(JSON.stringify([logs, files, stored]), /w0rd|key-secret/);
});

test("after a killed coordinator, a run without the queue pays for nothing twice", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  const takenOver = Promise.withResolvers();
  await using server = fakeServer(async (seen) => {
    if (server.requests.length === 10) await (first.kill("SIGKILL"), first.status);
    // The worker is left with jobs of every kind: finished, under way and waiting.
    if (!keyOf(seen)) takenOver.resolve();
    else if (server.requests.length > 30) await takenOver.promise;
    return reply(seen);
  });
  await using _worker = startWorker(space, valkey, server, "key", ["--concurrency", "2"]);
  const first = space.spawn(flags(space, server, valkey));
  await exitOf(first);
  await until(() => server.requests.length === 32);
  assert.ok((await run(settings(space, server))).every((row) => row.answer));
  assert.deepEqual([server.requests.length, await jobsIn(valkey)], [80, []]);

  await valkey[Symbol.asyncDispose]();
  assert.equal((await run(settings(space, server, { rounds: 3 }))).length, 120);
});

test("calls left in a queue that is gone are paid for again only after a warning", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer(reply);
  const first = space.spawn(flags(space, server, valkey));
  await until(async () => (await jobsIn(valkey)).length > 0);
  first.kill("SIGKILL");
  await Promise.all([exitOf(first), valkey[Symbol.asyncDispose]()]);
  await assert.rejects(run(settings(space, server)), /earlier run left calls.*pay for them again/);
  assert.equal(server.requests.length, 0);
  assert.equal((await run(settings(space, server))).length, 80);
});

test("a worker with a bad key stops itself, and leaves the jobs to others", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer((seen) =>
    keyOf(seen) === "key-good" ? reply(seen) : failure(401, { message: `Bad key ${keyOf(seen)}` })
  );
  const running = run(settings(space, server, { queue: valkey.url }));
  const { code, stderr } = await startWorker(space, valkey, server, "key-bad").exit;
  assert.equal(code, 1);
  assert.match(stderr, /refused the key/);
  assert.doesNotMatch(stderr + await command(valkey, `EVAL "${EVERYTHING}" 0`), /key-bad/);
  await using _good = startWorker(space, valkey, server, "key-good");
  assert.ok((await running).every((row) => row.answer));
});

test("a worker takes no call for another server or model, and the coordinator says so", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using wanted = fakeServer(reply);
  await using other = fakeServer(reply);
  await using _a = startWorker(space, valkey, other, "key-a");
  await using _b = startWorker(space, valkey, wanted, "key-b", ["--model", "another"]);
  await assert.rejects(run(settings(space, wanted, { queue: valkey.url, timeout: 1 })), {
    name: "RunError",
    message:
      `No worker serves m. Start one with: promptab worker --queue URL --base-url ${wanted.url}`,
  });
  assert.deepEqual([wanted.requests, other.requests, await jobsIn(valkey)], [[], [], []]);
});

test("a job cannot name another model, and a misspelt one stops no worker", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer(({ body }) => body.model === "m" ? "Yes." : failure(404, {}));
  await using _worker = startWorker(space, valkey, server, "key");

  using journal = new Journal(space.path("direct"));
  const { signal } = new AbortController();
  const environment = new Environment();
  const coordinator = new Coordinator({
    settings: { queue: valkey.url, timeout: 60, environment },
    journal,
    signal,
    display: { log() {} },
    holders: [],
  });
  const model = { name: "m", identity: `m at ${server.url}`, endpoint: { url: server.url } };
  const request = {
    messages: [{ role: "user", content: "?" }],
    temperature: 0,
    maxTokens: 9,
    seed: 1,
  };
  const send = (id, more) =>
    coordinator.forModel(model, {}).send({ id, request: { ...request, ...more } }, signal);
  try {
    assert.equal((await send("a", { model: "dearer" })).text, "Yes.");
    const typo = settings(space, server, { queue: valkey.url, model: "mm", timeout: 1 });
    await assert.rejects(run(typo), /The last one said: .*does not serve the model "mm"/);
    await assert.rejects(send("b", { params: { model: "dearer" } }), /a worker refused it/);
  } finally {
    await coordinator.close();
  }
  assert.ok(server.requests.every(({ body }) => body.model !== "dearer"));
});

test("an interrupt takes back the jobs that have not begun", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer(async (seen) => {
    if (server.requests.length === 5) coordinator.kill("SIGINT");
    await sleep(100);
    return reply(seen);
  });
  await using _worker = startWorker(space, valkey, server, "key", ["--concurrency", "2"]);
  const coordinator = space.spawn(flags(space, server, valkey));
  assert.match((await exitOf(coordinator)).stderr, /Interrupted/);
  assert.deepEqual(await jobsIn(valkey), []);
  assert.ok(server.requests.length < 80);
  await run(settings(space, server));
  assert.equal(server.requests.length, 80);
});

test("a run outlives a restart of the server that loses every job", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer(async (seen) => (await sleep(20), reply(seen)));
  await using _worker = startWorker(space, valkey, server, "key", ["--concurrency", "2"]);
  const running = run(settings(space, server, { queue: valkey.url }));
  await until(() => server.requests.length > 10);
  await valkey[Symbol.asyncDispose]();
  await using _again = await startValkey([], valkey.port);
  assert.ok((await running).every((row) => row.answer));
});

test("no server, a wrong password and a wrong address are clear errors that quote no password", async () => {
  await using valkey = await startValkey(["--requirepass", "right"]);
  using space = new Workspace();
  const cases = [
    [`redis://:hunter2@127.0.0.1:${freePort()}`, 1, /Cannot use the queue.*Start valkey-server/],
    [`redis://:hunter2@127.0.0.1:${valkey.port}`, 1, /WRONGPASS.*QUEUE_PASSWORD/],
    ["hunter2@127.0.0.1", 2, /whole address/],
  ];
  for (const [url, status, message] of cases) {
    const server = { url: `http://127.0.0.1:${freePort()}/v1` };
    const exits = [
      startWorker(space, { url }, server, "key").exit,
      space.ab(flags(space, server, { url })),
    ];
    for (const { code, stderr } of await Promise.all(exits)) {
      assert.equal(code, status, stderr);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /hunter2/);
    }
  }
});

test("a prompt that is edited while a queue holds the calls does not pay for the baseline again", async () => {
  await using valkey = await startValkey();
  using space = new Workspace();
  await using server = fakeServer(async (seen) => {
    if (server.requests.length === 10) await (first.kill("SIGKILL"), first.status);
    return reply(seen);
  });
  await using _worker = startWorker(space, valkey, server, "key");
  const first = space.spawn([...flags(space, server, valkey), "--out", "outputs/q-00000001"]);
  await exitOf(first);
  await until(() => server.requests.length === 80);
  const edit = { out: space.path("outputs/q-00000002"), promptV2: "Edit. {context} {question}" };
  await run(settings(space, server, { ...edit, queue: valkey.url }));
  // One reusable call may be made anew, to show which model serves.
  assert.ok(server.requests.length <= 80 + 40 + 1, `${server.requests.length}`);
});
