/** Hands calls to workers, through a queue. It needs no key, and sends none. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../environment.ts";
import { InputError, messageOf, RunError } from "../../errors.ts";
import type {
  CoordinatorOperations,
  Line,
  Outcome,
  Server,
} from "../../runtimes/queue/protocol.ts";
import { type Call, CallFailed, NoReply, type Reply, type Transport } from "../../calls.ts";
import { ifReadable, Journal } from "../../store/journal.ts";
import { isRecorded } from "../batch/ledger.ts";
import type { Model } from "../model.ts";
import { lineOf, QueueLink, queueServer } from "./link.ts";

export interface QueueOptions {
  journal: Journal;
  /** Seconds to go on with no server, or with no worker. */
  timeout: number;
  /** Takes back the jobs that have not begun. Those under way are paid for, so they may finish. */
  signal: AbortSignal;
  environment: Environment;
  log(line: string): void;
}

const ERRORS = { CallFailed, NoReply, InputError };
const FORGET_EVERY_MS = 200;
/** The server may be gone, and what is left in it expires. */
const TIDYING_MS = 2000;

/** The journal's note of a queue that may hold its jobs: the address, without the password. */
const IN_USE = "queue in use";
const OWNER = "queue owner";

/**
 * Takes on the jobs that a run in one of these folders left behind, as when a prompt was edited after
 * a kill. The same call then has the same job's id. A run that is still under way keeps its own.
 */
export function takeOverQueue(journal: Journal, folders: string[]): void {
  for (const folder of folders) {
    if (journal.read(IN_USE)) return;
    if (!Journal.peek(folder, IN_USE)) continue;
    ifReadable(() => {
      using other = new Journal(folder);
      journal.write([OWNER, IN_USE].map((kind) => ({ kind, value: other.read(kind) })));
      other.write([{ kind: IN_USE, value: null }]);
    });
  }
}

/** The queue in which an earlier run left jobs, as a killed one does. */
export function abandonedQueue(journal: Journal, environment: Environment): Server | undefined {
  const address = journal.read<string | null>(IN_USE);
  return address ? queueServer(address, environment) : undefined;
}

export class Coordinator {
  #server: Server;
  #journal: Journal;
  #link: QueueLink<CoordinatorOperations>;
  #connected: Promise<void>;
  /** Keeps this journal's jobs apart from those of the same experiment in another folder. */
  #owner: string;
  #recorded: [queue: string, id: string][] = [];
  #timer: ReturnType<typeof setInterval>;
  #tidying: Promise<unknown> = Promise.resolve();

  constructor(server: Server, { journal, timeout, signal, environment, log }: QueueOptions) {
    this.#server = server;
    this.#journal = journal;
    this.#owner = journal.read<string>(OWNER) ?? crypto.randomUUID();
    journal.write([{ kind: OWNER, value: this.#owner }]);
    this.#link = new QueueLink("coordinator", environment, log);
    this.#connected = this.#link.ask("connect", server, timeout).then(() => {
      const address = Object.assign(new URL(server.url), { password: "" }).href;
      journal.write([{ kind: IN_USE, value: address }]);
    });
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
        return this.#replyIn(outcome, line, id);
      },
      close: () => Promise.resolve(),
    };
  }

  /** What a worker made of this call for an earlier run. If none began it, it is taken back. */
  async recover(model: Model, call: Call): Promise<Reply | undefined> {
    await this.#connected.catch((error) => {
      this.#journal.write([{ kind: IN_USE, value: null }]);
      throw new RunError(
        `An earlier run left calls in ${this.#server.shown}, which workers may have answered. ` +
          `${messageOf(error)} Then run with --queue to collect them. ` +
          "Or run this again as it is, and pay for them again.",
      );
    });
    const [line, id] = [lineOf(model), `${this.#owner}-${call.id}`];
    const outcome = await this.#link.ask("recover", line, id);
    return outcome ? this.#replyIn(outcome, line, id) : undefined;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    this.#forget();
    await Promise.race([
      this.#leave().catch(() => {}),
      sleep(TIDYING_MS, undefined, { ref: false }),
    ]);
    await this.#link.close();
  }

  /** Takes the queue out of the journal, unless it holds a call that the journal lacks. */
  async #leave(): Promise<void> {
    await this.#tidying;
    const jobs = await this.#link.ask("jobsOf", this.#owner);
    if (!jobs.every(([, id]) => isRecorded(this.#journal, id))) return;
    this.#journal.write([{ kind: IN_USE, value: null }]);
    await this.#link.ask("forget", jobs);
  }

  #replyIn(outcome: Outcome, { queue }: Line, id: string): Reply {
    // The caller records it before any timer can fire.
    this.#recorded.push([queue, id]);
    if ("reply" in outcome) return outcome.reply;
    throw new ERRORS[outcome.error.name](outcome.error.message);
  }

  #forget(): void {
    if (this.#recorded.length > 0) this.#tidy(this.#link.ask("forget", this.#recorded.splice(0)));
  }

  /** A fault here loses nothing, and the calls that meet it too will report it. */
  #tidy(work: Promise<void>): void {
    this.#tidying = Promise.allSettled([this.#tidying, work]).then(() => {});
  }
}
