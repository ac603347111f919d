/** Talks to the queue's runtime, a subprocess that keeps BullMQ out of the core. */
import { fileURLToPath } from "node:url";
import type { Environment } from "../../environment.ts";
import { InputError, RunError } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import type { ModelQueue, Server } from "../../runtimes/queue/protocol.ts";
import type { Endpoint, Model } from "../model.ts";
import { ProcessLost, Subprocess } from "../subprocess.ts";

/** Reads `--queue`. No message quotes it, since it may hold a password. */
export function queueServer(address: string, environment: Environment): Server {
  const url = URL.parse(address);
  if (!url?.host || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname)) {
    throw new InputError("--queue must be a whole address, such as redis://localhost:6379.");
  }
  url.password ||= encodeURIComponent(environment.get("QUEUE_PASSWORD") ?? "");
  return { url: url.href, shown: `${url.protocol}//${url.host}` };
}

/** A model's queue. Both ends derive it, so a call reaches only a worker with the same model. */
export function modelQueueOf({ identity, name, endpoint }: Model): ModelQueue {
  return {
    queue: hashOf(identity),
    board: endpoint && boardOf(endpoint),
    model: name,
    flags: endpoint ? `--base-url ${endpoint.url}` : `--model local:${name}`,
  };
}

export function boardOf({ url }: Endpoint): string {
  return hashOf(url);
}

type Operation = (...args: never[]) => unknown;

export class QueueLink<Operations extends Record<keyof Operations, Operation>> {
  #process: Subprocess;

  /** The server's address is sent later as a request, so that `ps` cannot show its password. */
  constructor(
    end: "coordinator" | "worker",
    environment: Environment,
    log: (line: string) => void,
  ) {
    const file = (name: string) =>
      fileURLToPath(new URL(`../../runtimes/queue/${name}`, import.meta.url));
    const args = ["--frozen", "--config", file("deno.json"), file(`${end}.ts`)];
    this.#process = new Subprocess(args, log, { env: environment.toObject() });
  }

  async ask<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    try {
      return await this.#process.request([name, ...args]);
    } catch (error) {
      if (!(error instanceof ProcessLost)) throw error;
      throw new RunError(`The link to the queue stopped: ${error.message}.`);
    }
  }

  close(): Promise<void> {
    return this.#process.close();
  }
}
