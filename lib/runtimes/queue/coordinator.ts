/** The coordinator's end of the queue: it adds jobs, and collects their outcomes. */
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { RunError } from "../../errors.ts";
import {
  boardKey,
  connect,
  HEARTBEAT_MS,
  heartbeatKey,
  KEEP_SEC,
  lastErrorKey,
  PREFIX,
  serveOperations,
} from "./common.ts";
import type { CoordinatorOperations, JobData, ModelQueue, Outcome } from "./protocol.ts";

/** Finished jobs are polled for: unlike an event, a poll cannot be missed while disconnected. */
const POLL_MS = 25;
/** Workers take this long to hear of a new model. */
const SILENCE_BEFORE_NOTICE_MS = 3000;
const WORKER_LOST: Outcome = { error: { name: "NoReply", message: "its worker was lost" } };

interface Awaited extends PromiseWithResolvers<Outcome | null> {
  data: JobData;
}

let redis: Redis;
let patienceMs: number;
let isWithdrawn = false;
const dispatchers = new Map<string, Dispatcher>();

class Dispatcher {
  readonly queue: Queue<JobData, Outcome>;
  #target: ModelQueue;
  #awaited = new Map<string, Awaited>();
  #unsent = new Set<string>();
  #running?: Promise<void>;
  #adding?: Promise<void>;
  #checkedAt = -Infinity;
  #heardAt = 0;
  #hasNoticed = false;

  constructor(target: ModelQueue) {
    this.#target = target;
    const keep = { age: KEEP_SEC };
    this.queue = new Queue(target.queue, {
      connection: redis,
      prefix: PREFIX,
      defaultJobOptions: { removeOnComplete: keep, removeOnFail: keep },
      // Nobody reads the events, and they hold copies of the answers.
      streams: { events: { maxLen: 1 } },
    });
    this.queue.on("error", () => {}); // The command that met it throws too.
  }

  call(id: string, data: JobData): Promise<Outcome | null> {
    const awaited = { ...Promise.withResolvers<Outcome | null>(), data };
    this.#awaited.set(id, awaited);
    this.#unsent.add(id);
    this.#running ??= this.#run();
    return awaited.promise;
  }

  async recover(id: string): Promise<Outcome | null> {
    for (; !await this.#takeBack(id); await sleep(POLL_MS)) {
      if (await redis.exists(`${this.queue.toKey(id)}:lock`)) continue;
      const job = await this.queue.getJob(id);
      return job ? job.returnvalue ?? WORKER_LOST : null;
    }
    return null;
  }

  async withdraw(): Promise<void> {
    await Promise.allSettled([this.#adding]);
    await Promise.all([...this.#awaited.keys()].map(async (id) => {
      if (await this.#takeBack(id) || this.#unsent.has(id)) this.#end(id, null);
    }));
  }

  /** One atomic step decides: between a look and a removal, a worker could finish the job. */
  async #takeBack(id: string): Promise<boolean> {
    const wasWaiting = await redis.lrem(this.queue.toKey("wait"), 0, id) > 0;
    if (wasWaiting) await this.queue.remove(id);
    return wasWaiting;
  }

  async #run(): Promise<void> {
    this.#heardAt = performance.now();
    try {
      while (this.#awaited.size > 0) {
        await (this.#adding = this.#add());
        await this.#collect();
        if (performance.now() - this.#checkedAt > HEARTBEAT_MS) await this.#check();
        await sleep(POLL_MS);
      }
    } catch (error) {
      // The jobs stay in `#awaited`, so that the withdrawal which follows finds them.
      for (const { reject } of this.#awaited.values()) reject(error);
    }
    this.#running = undefined;
  }

  /** BullMQ ignores a job whose id it has, so a rerun finds the jobs of the run before. */
  async #add(): Promise<void> {
    const ids = [...this.#unsent].filter((id) => this.#awaited.has(id));
    if (isWithdrawn || ids.length === 0) return;
    this.#unsent.clear();
    await this.queue.addBulk(
      ids.map((id) => ({ name: "call", data: this.#awaited.get(id)!.data, opts: { jobId: id } })),
    );
  }

  async #collect(): Promise<void> {
    const finished = await this.queue.getRanges(["completed", "failed"], 0, -1);
    await Promise.all(
      finished.filter((id) => this.#awaited.has(id)).map(async (id) => {
        const job = await this.queue.getJob(id);
        if (job) this.#end(id, job.returnvalue ?? WORKER_LOST);
      }),
    );
  }

  async #check(): Promise<void> {
    const { queue, board, model, flags } = this.#target;
    const now = this.#checkedAt = performance.now();
    if (board) await redis.multi().sadd(boardKey(board), model).expire(boardKey(board), 60).exec();
    // A server that restarted may have lost the jobs.
    if (await this.queue.getJobCountByTypes("waiting", "active") === 0) {
      this.#unsent = new Set(this.#awaited.keys());
    }

    const [heartbeat, error] = await redis.mget(heartbeatKey(queue), lastErrorKey(queue));
    if (heartbeat) [this.#heardAt, this.#hasNoticed] = [now, false];
    const notice = `No worker serves ${model}. ${error ? `The last one said: ${error} ` : ""}` +
      `Start one with: promptab worker --queue URL ${flags}`;
    if (now - this.#heardAt > Math.max(patienceMs, SILENCE_BEFORE_NOTICE_MS)) {
      throw new RunError(notice);
    }
    if (now - this.#heardAt > SILENCE_BEFORE_NOTICE_MS && !this.#hasNoticed) {
      console.log(notice);
      this.#hasNoticed = true;
    }
  }

  #end(id: string, outcome: Outcome | null): void {
    this.#awaited.get(id)?.resolve(outcome);
    this.#awaited.delete(id);
  }
}

function dispatcherOf(target: ModelQueue): Dispatcher {
  return dispatchers.getOrInsertComputed(target.queue, () => new Dispatcher(target));
}

serveOperations<CoordinatorOperations>({
  async connect(server, patienceSec) {
    patienceMs = patienceSec * 1000;
    redis = await connect(server, patienceSec);
  },
  call: (target, id, data) => isWithdrawn ? null : dispatcherOf(target).call(id, data),
  recover: (target, id) => dispatcherOf(target).recover(id),
  async jobsOf(prefix) {
    const pages = redis.scanStream({ match: `${PREFIX}:*:${prefix}*`, count: 1000 });
    const keys: string[] = (await Array.fromAsync(pages)).flat();
    return keys.map((key) => key.split(":").slice(1, 3) as [string, string]);
  },
  async forget(jobs) {
    await Promise.all(jobs.map(([queue, id]) => dispatchers.get(queue)?.queue.remove(id)));
  },
  async withdraw() {
    isWithdrawn = true;
    await Promise.all(dispatchers.values().map((dispatcher) => dispatcher.withdraw()));
  },
});
