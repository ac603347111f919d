import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { fetchModel } from "../../runtimes/local/hub.ts";
import { parseHubModel } from "../../runtimes/local/protocol.ts";

/** A hub on loopback with one repository, `a/b`, and an empty cache. */
function fakeHub(files) {
  const downloads = [];
  const faults = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (request.headers.get("authorization") !== "Bearer secret" || !pathname.includes("/a/b/")) {
      return new Response(null, { status: 401 });
    }
    if (pathname === "/api/models/a/b/tree/main") {
      // Two files a page.
      const end = Number(searchParams.get("cursor")) + 2;
      const link = `<${new URL(`?recursive=true&cursor=${end}`, request.url)}>; rel="next"`;
      return Response.json(
        Object.entries(files).slice(end - 2, end).map(([path, text]) => ({
          path,
          size: text.length,
          lfs: { oid: createHash("sha256").update(text).digest("hex") },
        })),
        { headers: end < Object.keys(files).length ? { link } : {} },
      );
    }
    const path = pathname.replace("/a/b/resolve/main/", "");
    const from = Number(request.headers.get("range")?.match(/\d+/)[0] ?? 0);
    downloads.push(`${path} from ${from}`);
    const body = (faults.shift() ?? String)(files[path].slice(from));
    return new Response(body, { status: from ? 206 : 200 });
  });
  const settings = {
    HF_ENDPOINT: `http://127.0.0.1:${server.addr.port}`,
    HF_TOKEN: "secret",
    XDG_CACHE_HOME: Deno.makeTempDirSync(),
  };
  const before = Object.keys(settings).map((name) => [name, Deno.env.get(name)]);
  for (const [name, value] of Object.entries(settings)) Deno.env.set(name, value);
  return {
    downloads,
    faults,
    stop: () => server.shutdown(),
    fetch: (name) => fetchModel(parseHubModel(name), () => {}),
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      for (const [name, value] of before) value ? Deno.env.set(name, value) : Deno.env.delete(name);
      Deno.removeSync(settings.XDG_CACHE_HOME, { recursive: true });
    },
  };
}

Deno.test("a GGUF file is chosen by quantisation or by name, with all its parts", async () => {
  const names = ["b-Q4_K_M", "b.q8_0", "b-BF16", "mmproj-F16"].map((name) => `${name}.gguf`);
  const parts = ["F16/b-F16-00001-of-00002.gguf", "F16/b-F16-00002-of-00002.gguf"];
  await using hub = fakeHub(Object.fromEntries([...names, ...parts].map((name) => [name, name])));
  const chosen = async (name) => Deno.readTextFile(await hub.fetch(name));
  assert.equal(await chosen("a/b"), "b-Q4_K_M.gguf");
  assert.equal(await chosen("a/b:Q8_0"), "b.q8_0.gguf");
  assert.equal(await chosen("a/b:b-BF16.gguf"), "b-BF16.gguf");
  assert.equal(await chosen("a/b:F16"), parts[0]);
  assert.equal(hub.downloads.at(-1), `${parts[1]} from 0`);
  await assert.rejects(hub.fetch("a/b:Q2_K"), /one of: b-Q4_K_M.gguf, b.q8_0.gguf/);
});

Deno.test("two fetches at once download once, and later ones need no network", async () => {
  await using hub = fakeHub({ "b.gguf": "GGUF weights" });
  const [path, same] = await Promise.all([hub.fetch("a/b"), hub.fetch("a/b")]);
  assert.equal(basename(path), "b.gguf");
  assert.equal(same, path);
  assert.deepEqual(hub.downloads, ["b.gguf from 0"]);
  await hub.stop();
  assert.equal(await hub.fetch("a/b"), path);
  await assert.rejects(hub.fetch("a/other"), /Cannot reach 127.0.0.1/);
});

Deno.test("a damaged download starts again, and a short one resumes", async () => {
  await using hub = fakeHub({ "b.gguf": "GGUF weights" });
  hub.faults.push((text) => text.toUpperCase(), (text) => text.slice(0, 5));
  await assert.rejects(hub.fetch("a/b"), /damaged/);
  await assert.rejects(hub.fetch("a/b"), /resume/);
  assert.equal(await Deno.readTextFile(await hub.fetch("a/b")), "GGUF weights");
  assert.deepEqual(hub.downloads, ["b.gguf from 0", "b.gguf from 0", "b.gguf from 5"]);
});

Deno.test("an unknown repository or architecture is refused before any weights", async () => {
  await using hub = fakeHub({
    "config.json": '{"model_type":"qwen2"}',
    "tokenizer.json": "{}",
    "model.safetensors": "weights",
  });
  await assert.rejects(hub.fetch("a/none"), { name: "InputError", message: /Check its name/ });
  await assert.rejects(hub.fetch("a/b"), { name: "InputError", message: /qwen2.*a\/b-GGUF/ });
  assert.ok(!hub.downloads.some((line) => line.startsWith("model")));
});
