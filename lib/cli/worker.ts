/** The `worker` command: answers calls from a queue, with this machine's key or local model. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "npm:zod@4.6.7";
import { InputError, messageOf } from "../errors.ts";
import { chooseModel, isLocal } from "../experiment/choose_models.ts";
import { type Options, settingsOf, withDefaults } from "../experiment/experiment.ts";
import { type FullSettings, SETTINGS } from "../experiment/settings.ts";
import { CallFailed, type ChatRequest, NoReply, type Transport } from "../calls.ts";
import { UnknownModel } from "../models/http/faults.ts";
import type { Model } from "../models/model.ts";
import { boardOf, modelQueueOf, QueueLink, queueServer } from "../models/queue/link.ts";
import { directTransport } from "../models/routes.ts";
import { onStopSignals } from "../signals.ts";
import { plainText } from "../text/format.ts";
import type { Outcome, TakenJob, WorkerOperations } from "../runtimes/queue/protocol.ts";

/** The fields that a job may have. `params` cannot name another model. */
const JOB = z.object({
  messages: z.array(z.looseObject({ role: z.string() })),
  temperature: z.number(),
  maxTokens: z.number(),
  seed: z.number(),
  schema: z.record(z.string(), z.unknown()).optional(),
  params: SETTINGS.shape.params,
});

const LOOK_FOR_MODELS_MS = 250;
/** How long a stopping worker waits for a server that may be gone, once its calls have ended. */
const LEAVING_MS = 3000;

/** Works until it is interrupted. It throws when it cannot go on, such as with a bad key. */
export async function work(options: Options): Promise<void> {
  const settings = await withDefaults(await settingsOf(options));
  if (!settings.queue) {
    throw new InputError("worker needs --queue, such as redis://localhost:6379.");
  }
  const server = queueServer(settings.queue, settings.environment);
  const own = await chooseModel({}, settings);
  const log = (line: string): void => console.error("%s", plainText(line));
  const transport = await directTransport(own, settings, {
    log,
    onDownload: ({ file, bytes, total }) => bytes === total && log(`Fetched ${file}`),
  });
  const link = new QueueLink<WorkerOperations>("worker", settings.environment, log);
  const worker = new Worker(link, transport, settings, log);
  try {
    await link.ask("connect", server);
    const served = own.endpoint && !settings.model ? "any model" : own.name;
    log(
      `Taking calls from ${server.shown} for ${served} at ${own.endpoint?.url ?? "this machine"}`,
    );
    onStopSignals(worker.interrupt, () => Deno.exit(1));
    await worker.run(own);
  } finally {
    await Promise.all([link.close(), transport.close()]);
  }
}

class Worker {
  /** The model of each queue. The queue decides which model answers: a job cannot choose. */
  #models = new Map<string, Model>();
  #stop = new AbortController();
  #failure?: unknown;
  #underWay = new Set<Promise<void>>();
  #leaving: Promise<unknown>[] = [];

  constructor(
    private link: QueueLink<WorkerOperations>,
    private transport: Transport,
    private settings: FullSettings,
    private log: (line: string) => void,
  ) {}

  interrupt = (): void => {
    this.log("Stopping once the calls under way have ended. Interrupt again to stop now.");
    this.#end();
  };

  async run(own: Model): Promise<void> {
    const stopped = new Promise((resolve) => this.#stop.signal.onabort = resolve);
    const listening = own.endpoint && !this.settings.model
      ? this.#listenToWanted(boardOf(own.endpoint))
      : this.#listen(own);
    Promise.all([listening, this.#takeJobs()]).catch((error) => this.#end(error));
    await stopped;
    await Promise.all(this.#underWay);
    await Promise.race([Promise.all(this.#leaving), sleep(LEAVING_MS, undefined, { ref: false })]);
    if (this.#failure) throw this.#failure;
  }

  async #listen(model: Model): Promise<void> {
    const { queue } = modelQueueOf(model);
    if (this.#models.has(queue) || this.#stop.signal.aborted) return;
    this.#models.set(queue, model);
    // A local model answers one call at a time, and the rest are better left to other workers.
    await this.link.ask("listen", queue, model.endpoint ? this.settings.concurrency : 1);
  }

  async #listenToWanted(board: string): Promise<void> {
    for (const { signal } = this.#stop;; await sleep(LOOK_FOR_MODELS_MS, undefined, { signal })) {
      for (const model of await this.link.ask("wanted", board)) {
        if (!isLocal(model)) await this.#listen(await chooseModel({ model }, this.settings));
      }
    }
  }

  async #takeJobs(): Promise<never> {
    while (true) {
      for (const job of await this.link.ask("take")) {
        const finished: Promise<void> = this.#outcomeOf(job)
          .then((outcome) => this.link.ask("finish", job.ticket, outcome))
          .catch((error) => this.#end(error))
          .finally(() => this.#underWay.delete(finished));
        this.#underWay.add(finished);
      }
    }
  }

  /** Returns `null` when this worker is at fault, so that another worker gets the job. */
  async #outcomeOf({ id, queue, data }: TakenJob): Promise<Outcome | null> {
    const model = this.#models.get(queue)!;
    try {
      const job = JOB.safeParse(data);
      if (!job.success) throw new CallFailed(`a worker refused it: ${job.error.issues[0].message}`);
      const request = { ...job.data, model: model.requestName } as ChatRequest;
      const reply = await this.transport.send({ id, request }, this.#stop.signal);
      if (this.settings.verbose) this.log(`${model.name}: ${reply.usage?.output ?? "?"} out`);
      return { reply };
    } catch (error) {
      const message = messageOf(error);
      if (error instanceof NoReply) return { error: { name: "NoReply", message } };
      if (error instanceof CallFailed) return { error: { name: "CallFailed", message } };
      if (error instanceof InputError) return { error: { name: "InputError", message } };
      // One coordinator's misspelt model must not stop the workers that others are using.
      if (error instanceof UnknownModel && !this.settings.model) {
        this.log(`${message} Its calls are left to other workers until this one is restarted.`);
        this.#leave(queue, message);
      } else this.#end(error);
      return null;
    }
  }

  #leave(queue: string, why: string | null): void {
    this.#leaving.push(this.link.ask("leave", queue, why).catch((error) => this.#end(error)));
  }

  #end(failure?: unknown): void {
    if (this.#stop.signal.aborted) return;
    this.#failure = failure;
    this.#stop.abort();
    for (const queue of this.#models.keys()) {
      this.#leave(queue, failure ? messageOf(failure) : null);
    }
  }
}
