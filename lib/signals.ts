/** The signals that ask a process to stop. Windows has no SIGTERM. */
const STOP_SIGNALS: Deno.Signal[] = Deno.build.os === "windows"
  ? ["SIGINT"]
  : ["SIGINT", "SIGTERM"];

/** One Ctrl-C arrives twice when a launcher passes on what the terminal sent to both. */
const DUPLICATE_MS = 250;

/** Traps stop signals until disposed of. The first calls `first`, and later ones `again`. */
export function onStopSignals(first: () => void, again: () => void): Disposable {
  let firstAt: number | undefined;
  function listener(): void {
    if (firstAt === undefined) {
      first();
      firstAt = performance.now();
    } else if (performance.now() - firstAt > DUPLICATE_MS) again();
  }
  for (const name of STOP_SIGNALS) Deno.addSignalListener(name, listener);
  function remove(): void {
    for (const name of STOP_SIGNALS) Deno.removeSignalListener(name, listener);
  }
  // A duplicate that found no listener would end the process before it had said why it stopped.
  return {
    [Symbol.dispose]: () => firstAt === undefined ? remove() : setTimeout(remove, DUPLICATE_MS),
  };
}
