import assert from "node:assert/strict";
import { dirname } from "node:path";
import { refused, saved } from "./_test_files.ts";
import { readText } from "./text.ts";

Deno.test("a prompt saved on Windows is the same text", async () => {
  assert.equal(await readText(saved("windows.txt", "\uFEFFОтветь:\r\n{q}\r\n")), "Ответь:\n{q}\n");
});

Deno.test("bytes that are not UTF-8 are refused, never garbled", async () => {
  const cp1251 = [0xC4, 0xE0];
  const utf16 = [0x48, 0, 0x69, 0];
  const cutOff = [0x61, 0xD0];
  for (const bytes of [cp1251, utf16, [0xFF, 0xFE, ...utf16], cutOff]) {
    await refused(readText(saved("bytes.txt", new Uint8Array(bytes))), /Save it as UTF-8/);
  }
});

Deno.test("a missing file, a folder and a huge file are each named as such", async () => {
  const path = saved("huge.txt", "");
  await Deno.truncate(path, 11 * 2 ** 20);
  await refused(readText(path), /huge.txt: over the limit of 10 MB/);
  await refused(readText(`${path}.gone`), /no such file/);
  await refused(readText(dirname(path)), /is a folder/);
});
