/** Hands calls to workers, through a queue. It needs no key, and sends none. */
import { setImmediate } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { CallFailed, type ChatRequest, NoReply, type Reply } from "../../calls.ts";
import { InputError, messageOf, RunError } from "../../errors.ts";
import type { CoordinatorOperations, Outcome, Server } from "../../runtimes/queue/protocol.ts";
import { ifReadable, Journal } from "../../store/journal.ts";
import { isRecorded } from "../batch/ledger.ts";
import type { Route } from "../caller.ts";
import type { Model } from "../model.ts";
import type { RunContext } from "../run_context.ts";
import { modelQueueOf, QueueLink, queueServer } from "./link.ts";

const ERRORS = { CallFailed, NoReply, InputError };
/** How long to wait for clean-up. The server may be gone, and leftover jobs expire anyway. */
const TIDYING_MS = 2000;

/** The journal key for the address, without password, of a queue that may still hold its jobs. */
const IN_USE = "queue in use";
/** The journal key for the prefix of its job ids, which keeps different folders' jobs apart. */
const OWNER = "queue owner";

/**
 * Takes on the jobs that a run in another folder left behind, as when a prompt was edited after
 * a kill. The same call then has the same job's id. A run that is still under way keeps its own.
 */
function takeOverQueue({ journal, holders }: RunContext): void {
  for (const folder of holders) {
    if (journal.read(IN_USE)) return;
    if (!Journal.peek(folder, (other) => other.read(IN_USE))) continue;
    ifReadable(() => {
      using other = new Journal(folder);
      journal.write([OWNER, IN_USE].map((kind) => ({ kind, value: other.read(kind) })));
      other.write([{ kind: IN_USE, value: null }]);
    });
  }
}

export class Coordinator {
  #owner: string;
  #link?: QueueLink<CoordinatorOperations>;
  #connected?: Promise<void>;
  #tidying: Promise<unknown> = Promise.resolve();

  constructor(private readonly run: RunContext) {
    takeOverQueue(run);
    this.#owner = run.journal.read<string>(OWNER) ?? crypto.randomUUID();
  }

  /**
   * Under `--queue`, workers take the place of `direct`. Without it, a call that an earlier run left
   * in a queue is collected if a worker began it, and is otherwise taken back.
   */
  forModel(model: Model, direct: Route<ChatRequest>): Route<ChatRequest> {
    const { journal, settings: { queue, environment } } = this.run;
    const address = queue || journal.read<string | null>(IN_USE);
    if (!address) return direct;
    const [server, target] = [queueServer(address, environment), modelQueueOf(model)];
    const send: typeof direct.send = async (call, signal) => {
      await (this.#connected ??= this.#connect(server));
      const { model: _model, ...data } = call.request;
      const id = `${this.#owner}-${call.id}`;
      const link = this.#link!;
      const outcome =
        await (queue ? link.ask("call", target, id, data) : link.ask("recover", target, id));
      if (!outcome) return queue ? Promise.reject(signal.reason) : direct.send(call, signal);
      // The caller records the outcome before the event loop's next turn.
      setImmediate(() => this.#tidy(link.ask("forget", [[target.queue, id]])));
      return replyIn(outcome);
    };
    return { ...direct, send };
  }

  async close(): Promise<void> {
    if (!this.#link) return;
    const leaving = this.#leave(this.#link).catch(() => {});
    await Promise.race([leaving, sleep(TIDYING_MS, undefined, { ref: false })]);
    await this.#link.close();
  }

  async #connect(server: Server): Promise<void> {
    const { journal, signal, display, settings: { queue, timeout, environment } } = this.run;
    journal.write([{ kind: OWNER, value: this.#owner }]);
    const link = this.#link = new QueueLink<CoordinatorOperations>(
      "coordinator",
      environment,
      display.log,
    );
    signal.addEventListener("abort", () => this.#tidy(link.ask("withdraw")));
    await link.ask("connect", server, timeout).catch((error) => {
      if (queue) throw error;
      journal.write([{ kind: IN_USE, value: null }]);
      throw new RunError(
        `An earlier run left calls in ${server.shown}, which workers may have answered. ` +
          `${messageOf(error)} Then run with --queue to collect them. ` +
          "Or run this again as it is, and pay for them again.",
      );
    });
    journal.write([{
      kind: IN_USE,
      value: Object.assign(new URL(server.url), { password: "" }).href,
    }]);
  }

  /** Takes the queue out of the journal, unless it holds a call that the journal lacks. */
  async #leave(link: QueueLink<CoordinatorOperations>): Promise<void> {
    await this.#tidying;
    const jobs = await link.ask("jobsOf", this.#owner);
    if (!jobs.every(([, id]) => isRecorded(this.run.journal, id))) return;
    this.run.journal.write([{ kind: IN_USE, value: null }]);
    await link.ask("forget", jobs);
  }

  /** Tracks clean-up work. Errors are ignored: nothing is lost, and calls will report them too. */
  #tidy(work: Promise<void>): void {
    this.#tidying = Promise.allSettled([this.#tidying, work]).then(() => {});
  }
}

function replyIn(outcome: Outcome): Reply {
  if ("reply" in outcome) return outcome.reply;
  throw new ERRORS[outcome.error.name](outcome.error.message);
}
