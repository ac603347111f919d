/** The child's side of a subprocess. It has no dependencies of its own. */
import process from "node:process";
import { messageOf } from "../errors.ts";
import { onStopSignals } from "../signals.ts";

const PARENT_CHECK_MS = 1000;

/** The answer to the request with the same id. */
export interface Response {
  id: number;
  result?: unknown;
  error?: { name: string; message: string };
}

/**
 * Answers the parent's requests, concurrently, and exits when the parent has gone. They travel on
 * a channel of their own, since libraries and users' code print to standard output.
 */
export function serve<Request>(handle: (request: Request) => unknown): void {
  // A terminal or a service manager signals the whole process group; the parent decides when we stop.
  onStopSignals(() => {}, () => {});
  process.on("disconnect", () => Deno.exit(0));
  // The channel does not report the end of a parent that was killed with messages unread.
  const parent = Deno.ppid;
  setInterval(() => Deno.ppid !== parent && Deno.exit(0), PARENT_CHECK_MS);
  const respond = (response: Response) => process.send!(JSON.stringify(response));
  process.on("message", async (message: string) => {
    const { id, request } = JSON.parse(message);
    try {
      // A message with no request only asks whether we are still responsive.
      respond({ id, result: request === undefined ? null : await handle(request) });
    } catch (thrown) {
      const name = thrown instanceof Error ? thrown.name : "Error";
      respond({ id, error: { name, message: messageOf(thrown) } });
    }
  });
}
