/** What both ends of the queue need. */
import { Redis } from "ioredis";
import { messageOf, RunError } from "../../errors.ts";
import { serve } from "../serve.js";
import type { Server } from "./protocol.ts";

export const PREFIX = "promptab";
export const HEARTBEAT_MS = 1000;
/** How long a finished job waits for a coordinator that has stopped. */
export const KEEP_SEC = 7 * 86_400;

const RECONNECT_MS = 500;

/** This key is set while a worker listens to the queue. */
export const heartbeatKey = (queue: string): string => `${PREFIX}:heartbeat:${queue}`;
/** This key holds the reason why the last worker left the queue. */
export const lastErrorKey = (queue: string): string => `${PREFIX}:trouble:${queue}`;
export const boardKey = (board: string): string => `${PREFIX}:wanted:${board}`;

/** Fails at once when there is no server. One that is lost later is awaited for `patienceSec`. */
export async function connect({ url, shown }: Server, patienceSec = Infinity): Promise<Redis> {
  let mostTries = 0;
  let problem: unknown;
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (tries) => tries > mostTries ? null : RECONNECT_MS,
  });
  redis.on("error", (error) => problem = error);
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    const cause = messageOf(problem ?? error);
    const advice = /NOAUTH|WRONGPASS/.test(cause)
      ? "Give its password in QUEUE_PASSWORD, in the environment or in .env."
      : "Start valkey-server there, or check --queue.";
    throw new RunError(`Cannot use the queue at ${shown} (${cause}). ${advice}`);
  }
  mostTries = patienceSec * 1000 / RECONNECT_MS;
  let isUp = true;
  redis.on("ready", () => isUp = true).on("close", () => {
    if (isUp) console.log(`Lost the queue at ${shown}. Trying again.`);
    isUp = false;
  });
  return redis;
}

type Handlers<Operations> = {
  [Name in keyof Operations]: Operations[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Result | Promise<Result>
    : never;
};

export function serveOperations<Operations>(handlers: Handlers<Operations>): void {
  serve(async ([name, ...args]: [keyof Operations, ...unknown[]]) => {
    try {
      return await (handlers[name] as (...args: unknown[]) => unknown)(...args);
    } catch (error) {
      // The queue's own fault must not be recorded as a model's.
      if (error instanceof RunError) throw error;
      throw new RunError(`The queue failed: ${messageOf(error)}`);
    }
  });
}
