/**
 * The child's side of a subprocess, on Deno or Node. It is JavaScript and imports nothing of ours,
 * since neither reads TypeScript inside `node_modules`, where npm puts this file.
 */
import process from "node:process";

/**
 * Answers the parent's requests, concurrently. They travel on a channel of their own, since
 * libraries and users' code print to standard output. models/subprocess.ts has the protocol.
 * @template Request
 * @param {(request: Request) => unknown} handle
 */
export function serve(handle) {
  // A service manager signals every process of a service; the parent decides when we stop.
  process.on("SIGINT", () => {});
  if (process.platform !== "win32") process.on("SIGTERM", () => {});
  process.on("disconnect", () => process.exit(0));
  const respond = (response) => process.send(JSON.stringify(response));
  process.on("message", async (message) => {
    const { id, request } = JSON.parse(message);
    try {
      respond({ id, result: request === undefined ? null : await handle(request) });
    } catch (thrown) {
      const { name, message } = thrown instanceof Error ? thrown : new Error(String(thrown));
      respond({ id, error: { name, message } });
    }
  });
}
