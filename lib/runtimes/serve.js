/**
 * The child's side of a subprocess, on Deno or Node. It is JavaScript and imports nothing of ours,
 * since neither reads TypeScript inside `node_modules`, where npm puts this file.
 */
import process from "node:process";

/**
 * Answers the parent's requests, concurrently. models/subprocess.ts has the protocol.
 * @template Request
 * @param {(request: Request) => unknown} handle
 */
export function serve(handle) {
  // A service manager signals every process of a service; the parent decides when we stop.
  process.on("SIGINT", () => {});
  if (process.platform !== "win32") process.on("SIGTERM", () => {});
  // Standard output carries the responses, so what users' code prints goes to standard error.
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  console.log = console.info = console.debug = console.error;
  // The first line break ends whatever a native library or a further process has left unfinished.
  const answer = async (line) => write(`\n${await responseTo(JSON.parse(line), handle)}\n`);
  readLines(process.stdin, answer).then(() => process.exit(0));
}

/** The JSON of the response to one message. */
export async function responseTo({ id, request }, handle) {
  try {
    return JSON.stringify({ id, result: request === undefined ? null : await handle(request) });
  } catch (thrown) {
    // A test runner's sandbox has an `Error` class of its own, so `instanceof` would not do.
    const { name = "Error", message = String(thrown), stack } = Object(thrown);
    return JSON.stringify({ id, error: { name, message, stack } });
  }
}

/**
 * Calls `onLine` for each line that is not empty, until the stream closes. `node:readline` would
 * also end a line at U+2028, which JSON leaves as it is.
 * @param {import("node:stream").Readable} stream
 * @param {(line: string) => unknown} onLine
 */
export async function readLines(stream, onLine) {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text) => {
    const lines = text.split(/[\r\n]/);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) if (line) onLine(line);
  });
  await new Promise((resolve) => stream.on("end", resolve).on("close", resolve));
  if (unfinished) onLine(unfinished);
}
