/** Hands calls to workers, through a queue. It needs no key, and sends none. */
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../errors.ts";
import type { CoordinatorOperations, Server } from "../../runtimes/queue/protocol.ts";
import { CallFailed, NoReply, type Transport } from "../../calls.ts";
import type { Journal } from "../../store/journal.ts";
import type { Model } from "../model.ts";
import { lineOf, QueueLink } from "./link.ts";

export interface QueueOptions {
  journal: Journal;
  /** Seconds to go on with no server, or with no worker. */
  timeout: number;
  /** Takes back the jobs that have not begun. Those under way are paid for, so they may finish. */
  signal: AbortSignal;
  log(line: string): void;
}

const ERRORS = { CallFailed, NoReply, InputError };
const FORGET_EVERY_MS = 200;
/** The server may be gone, and what is left in it expires. */
const TIDYING_MS = 2000;

export class Coordinator {
  #link: QueueLink<CoordinatorOperations>;
  #connected: Promise<void>;
  /** Keeps this journal's jobs apart from those of the same experiment in another folder. */
  #owner: string;
  #recorded: [queue: string, id: string][] = [];
  #timer: ReturnType<typeof setInterval>;
  #tidying: Promise<unknown> = Promise.resolve();

  constructor(server: Server, { journal, timeout, signal, log }: QueueOptions) {
    this.#owner = journal.read<string>("queue owner") ?? crypto.randomUUID();
    journal.write([{ kind: "queue owner", value: this.#owner }]);
    this.#link = new QueueLink("coordinator", log);
    this.#connected = this.#link.ask("connect", server, timeout);
    this.#timer = setInterval(() => this.#forget(), FORGET_EVERY_MS);
    signal.addEventListener("abort", () => this.#tidy(this.#link.ask("withdraw")));
  }

  transportTo(model: Model): Transport {
    const line = lineOf(model);
    return {
      send: async ({ id: callId, request: { model: _model, ...data } }, signal) => {
        await this.#connected;
        const id = `${this.#owner}-${callId}`;
        const outcome = await this.#link.ask("call", line, id, data);
        if (!outcome) throw signal.reason;
        // The caller records it before any timer can fire.
        this.#recorded.push([line.queue, id]);
        if ("reply" in outcome) return outcome.reply;
        throw new ERRORS[outcome.error.name](outcome.error.message);
      },
      close: () => Promise.resolve(),
    };
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#forget();
    await Promise.race([this.#tidying, sleep(TIDYING_MS, undefined, { ref: false })]);
    await this.#link.close();
  }

  #forget(): void {
    if (this.#recorded.length > 0) this.#tidy(this.#link.ask("forget", this.#recorded.splice(0)));
  }

  /** A fault here loses nothing, and the calls that meet it too will report it. */
  #tidy(work: Promise<void>): void {
    this.#tidying = Promise.allSettled([this.#tidying, work]).then(() => {});
  }
}
