/** What the journal knows of batches, so that a run can stop at any moment and go on later. */
import { hashOf } from "../../hash.ts";
import type { Budget } from "../budget.ts";
import { type ChatRequest, partsOfCallId, type Reply } from "../../calls.ts";
import { type Document, Journal, type Purpose } from "../../store/journal.ts";
import type { Endpoint } from "../model.ts";

/** One batch. It is written before the provider is asked to create it. */
export interface Submission {
  /** Sent as the batch's metadata, which finds it again when its id never reached us. */
  tag: string;
  endpoint: Endpoint;
  model: string;
  /** When it was about to be created, in milliseconds. */
  at: number;
  /** How many refusals its wording had learnt from. */
  wording: number;
  generations: Record<Purpose, number>;
  /** The try whose budget it counts against. Journals of format 2 do not say. */
  try?: string;
  /** By call id: the request's hash, the most that it can cost in USD, and what its wording lacks. */
  calls: Record<string, [hash: string, most: number, omitsTemperature?: boolean]>;
  id?: string;
  /** Once it is, `calls` holds only those with a stored reply. */
  collected?: boolean;
}

const PURPOSES = ["answer", "judge"] as const;

function submissionsIn(journal: Journal): Submission[] {
  return (journal.read<string[]>("batches") ?? []).map((tag) => journal.read("batch", tag)!);
}

/** A run under `--fresh` that stopped before its batch gave a reply is still the current one. */
export function resumeGenerations(journal: Journal): void {
  for (const { generations } of submissionsIn(journal)) {
    for (const purpose of PURPOSES) {
      while (journal.generations[purpose] < generations[purpose]) journal.startGeneration(purpose);
    }
  }
}

/** By call id, the batches that these folders submitted and that `journal` has never had. */
export function batchesElsewhere(journal: Journal, folders: string[]): Map<string, Submission> {
  const byCall = new Map<string, Submission>();
  for (const folder of folders) {
    for (const tag of Journal.peek<string[]>(folder, "batches") ?? []) {
      const submission = Journal.peek<Submission>(folder, "batch", tag);
      if (!submission || journal.read("batch", tag) !== undefined) continue;
      // It was another try that committed the money.
      const copy = { ...submission, generations: journal.generations, collected: false, try: "" };
      for (const id in copy.calls) byCall.set(id, copy);
    }
  }
  return byCall;
}

export class BatchLedger {
  #journal: Journal;
  #budget?: Budget;
  #submissions = new Map<string, Submission>();
  #byCall = new Map<string, Submission>();
  /** USD that earlier runs committed to calls which this run has not reached, by request. */
  #committed = new Map<string, number>();

  constructor(journal: Journal, budget?: Budget) {
    this.#journal = journal;
    this.#budget = budget;
    resumeGenerations(journal);
    for (const submission of submissionsIn(journal)) this.#index(submission);
    if (!budget) return;
    const current = Object.values(journal.generations);
    for (const [id, { calls, try: tryKey = journal.tryKey }] of this.#byCall) {
      const isOwn = tryKey === journal.tryKey && current.includes(partsOfCallId(id).generation);
      if (!isOwn || isRecorded(journal, id)) continue;
      const [hash, most] = calls[id];
      this.#committed.set(hash, most);
      budget.spent += most;
    }
  }

  /** The batches whose results are still with the provider. */
  get open(): Submission[] {
    return [...this.#submissions.values()].filter(({ collected }) => !collected);
  }

  isSubmitted(callId: string): boolean {
    return this.#byCall.has(callId);
  }

  replyTo(callId: string): Reply | undefined {
    if (!this.#byCall.get(callId)?.collected) return undefined;
    return this.#journal.read<Reply>("batch reply", callId);
  }

  /** Frees what an earlier run committed to this request, for the budget to hold it in its turn. */
  release(request: ChatRequest): number {
    if (this.#committed.size === 0) return 0;
    const hash = hashOf(request);
    const most = this.#committed.get(hash) ?? 0;
    this.#committed.delete(hash);
    this.#budget!.spent -= most;
    return most;
  }

  save(submission: Submission): void {
    this.#index(submission);
    this.#write(submission, []);
  }

  /** Ends a batch and stores its replies, in one transaction. They wait there for their calls. */
  collect(submission: Submission, replies: Map<string, Reply>): void {
    submission.collected = true;
    this.#forget(submission, Object.keys(submission.calls).filter((id) => !replies.has(id)));
    this.#write(submission, [...replies]);
  }

  /** Drops the stored replies that have since been recorded as calls. */
  tidy(): void {
    for (const submission of this.#submissions.values()) {
      if (!submission.collected) continue;
      const recorded = Object.keys(submission.calls).filter((id) => isRecorded(this.#journal, id));
      this.#forget(submission, recorded);
      this.#write(submission, recorded.map((id) => [id, null]));
    }
  }

  #index(submission: Submission): void {
    this.#submissions.set(submission.tag, submission);
    for (const id in submission.calls) this.#byCall.set(id, submission);
  }

  #forget(submission: Submission, callIds: string[]): void {
    for (const id of callIds) {
      delete submission.calls[id];
      this.#byCall.delete(id);
    }
    if (Object.keys(submission.calls).length === 0) this.#submissions.delete(submission.tag);
  }

  #write(submission: Submission, replies: [string, Reply | null][]): void {
    const { tag } = submission;
    this.#journal.write([
      { kind: "batches", value: [...this.#submissions.keys()] },
      { kind: "batch", name: tag, value: this.#submissions.get(tag) ?? null },
      ...replies.map(([name, value]): Document => ({ kind: "batch reply", name, value })),
    ]);
  }
}

/** Whether the journal has the outcome of this call. */
export function isRecorded(journal: Journal, callId: string): boolean {
  const { key, generation, attempt } = partsOfCallId(callId);
  return PURPOSES.some((purpose) => {
    const found = journal.find(key, purpose);
    return found.generation === generation && found.attempts >= attempt;
  });
}
