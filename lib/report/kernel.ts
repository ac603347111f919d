/** Works around faults of Deno's Jupyter kernel. Outside a notebook this module does nothing. */
import { setTimeout as delay } from "node:timers/promises";
import { stackInNotebook } from "./failed_cell.ts";
import { inNotebook } from "./progress.ts";

const DRAIN_MS = 50;

interface KernelInternals {
  jupyter?: { broadcastResult?: (...args: unknown[]) => Promise<void> };
}

if (inNotebook()) {
  Reflect.set(Error, "prepareStackTrace", stackInNotebook);

  // A stage listens for interrupts only while it calls models. One at any other time, such as a
  // second press of the stop button, would end the kernel.
  Deno.addSignalListener("SIGINT", () => {});

  // The kernel says nothing when a stage that was called without `await` fails.
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error("Uncaught (in promise)", event.reason);
  });

  // On a busy machine Deno 2.9 can report a cell as done before it has sent the cell's value, which
  // clients then drop. There is no public hook, so this has no effect once the internal one goes.
  const internals: KernelInternals | undefined = Reflect.get(Deno, Reflect.get(Deno, "internal"));
  const send = internals?.jupyter?.broadcastResult;
  if (send) {
    internals.jupyter!.broadcastResult = (...args) => send(...args).then(() => delay(DRAIN_MS));
  }
}
