/** A worker's end of the queue. It hands jobs to its parent, which alone calls models. */
import { type Job, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import {
  boardKey,
  connect,
  HEARTBEAT_MS,
  heartbeatKey,
  lastErrorKey,
  PREFIX,
  serveOperations,
} from "./common.ts";
import type { Outcome, TakenJob, WorkerOperations } from "./protocol.ts";

/** A worker that has been silent for this long is taken for dead. */
const SILENCE_MS = 5000;
const LAST_ERROR_KEPT_SEC = 600;

let redis: Redis;
const workers = new Map<string, Worker>();
const underWay = new Map<number, (outcome: Outcome | null) => void>();
const untaken: TakenJob[] = [];
let wake = (): void => {};
let nextTicket = 0;

async function handOver(job: Job, token?: string): Promise<Outcome> {
  const ticket = nextTicket++;
  const outcome = await new Promise<Outcome | null>((resolve) => {
    underWay.set(ticket, resolve);
    untaken.push({ ticket, id: job.id!, queue: job.queueName, data: job.data });
    wake();
  });
  underWay.delete(ticket);
  if (outcome) return outcome;
  await job.moveToWait(token);
  throw new WaitingError();
}

function beat(): void {
  if (redis.status !== "ready") return;
  for (const queue of workers.keys()) {
    redis.set(heartbeatKey(queue), 1, "PX", SILENCE_MS).catch(() => {}); // The next one may do.
  }
}

serveOperations<WorkerOperations>({
  async connect(server) {
    redis = await connect(server);
    setInterval(beat, HEARTBEAT_MS);
  },
  wanted: (board) => redis.smembers(boardKey(board)),
  listen(queue, concurrency) {
    const worker = new Worker(queue, handOver, {
      connection: redis,
      prefix: PREFIX,
      concurrency,
      lockDuration: SILENCE_MS,
      lockRenewTime: HEARTBEAT_MS,
      stalledInterval: HEARTBEAT_MS,
      runRetryDelay: HEARTBEAT_MS,
      // A lost worker's call may have been billed, so the coordinator budgets for asking again.
      maxStalledCount: 0,
    });
    workers.set(queue, worker.on("error", () => {})); // It retries, and a lost server is logged.
    beat();
  },
  async take() {
    while (untaken.length === 0) await new Promise<void>((resolve) => wake = resolve);
    return untaken.splice(0);
  },
  finish: (ticket, outcome) => underWay.get(ticket)!(outcome),
  async leave(queue, why) {
    const closed = workers.get(queue)?.close();
    workers.delete(queue);
    if (why) await redis.set(lastErrorKey(queue), why, "EX", LAST_ERROR_KEPT_SEC);
    await closed;
  },
});
