/** What the core and the queue's runtime say to each other. It has no dependencies. */
import type { ChatRequest, Reply } from "../../calls.ts";

/** A job's data. It names no model, server or key: those follow from the queue that it is in. */
export type JobData = Omit<ChatRequest, "model">;

/** A job's result. */
export type Outcome =
  | { reply: Reply }
  | { error: { name: "CallFailed" | "NoReply" | "InputError"; message: string } };

export interface Server {
  url: string;
  /** The address without its login, for messages. */
  shown: string;
}

/** One model's queue, and how workers come to hear of it. */
export interface ModelQueue {
  queue: string;
  /** The Redis set that lists, for a server's workers, the models that coordinators want. */
  board?: string;
  model: string;
  /** The flags of a worker that would serve it. */
  flags: string;
}

export interface TakenJob {
  ticket: number;
  id: string;
  queue: string;
  data: unknown;
}

export interface CoordinatorOperations {
  /** `patienceSec` is how long to go on with no server, or with no worker. */
  connect(server: Server, patienceSec: number): void;
  /** Gives `null` when the job was withdrawn. */
  call(target: ModelQueue, id: string, data: JobData): Outcome | null;
  /** The outcome of a job that an earlier run added, or `null` if no worker has begun it. */
  recover(target: ModelQueue, id: string): Outcome | null;
  /** The jobs whose ids start with `prefix`. */
  jobsOf(prefix: string): [queue: string, id: string][];
  /** Removes finished jobs, once their outcomes are safe in the journal. */
  forget(jobs: [queue: string, id: string][]): void;
  /** Takes back the jobs that no worker has begun. */
  withdraw(): void;
}

export interface WorkerOperations {
  connect(server: Server): void;
  wanted(board: string): string[];
  listen(queue: string, concurrency: number): void;
  /** Waits for jobs. */
  take(): TakenJob[];
  /** With no outcome, the job goes back for another worker. */
  finish(ticket: number, outcome: Outcome | null): void;
  /** Stops taking jobs from the queue, and waits for those under way. Coordinators show `why`. */
  leave(queue: string, why: string | null): void;
}
