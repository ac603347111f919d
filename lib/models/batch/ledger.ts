/** Records batches in the journal, so that a run can stop at any moment and resume later. */
import { hashOf } from "../../hash.ts";
import { type ChatRequest, partsOfCallId, type Reply } from "../../calls.ts";
import { type Document, Journal, type Purpose } from "../../store/journal.ts";
import type { Endpoint } from "../model.ts";
import type { RunContext } from "../run_context.ts";

/** One batch. It is written before the provider is asked to create it. */
export interface Submission {
  /** Sent in the batch's metadata, so that we can find the batch if its id never reached us. */
  tag: string;
  endpoint: Endpoint;
  model: string;
  /** When it was about to be created, in milliseconds. */
  at: number;
  /** How many refusals the request format had been adapted to when this batch was written. */
  wording: number;
  generations: Record<Purpose, number>;
  /** The try whose budget it counts against. Journals of format 2 do not say. */
  try?: string;
  /** By call id: the request's hash, its highest cost in USD, and whether it omits temperature. */
  calls: Record<string, [hash: string, most: number, omitsTemperature?: boolean]>;
  id?: string;
  /** Whether the results were fetched. If so, `calls` holds only the calls with a stored reply. */
  collected?: boolean;
}

const PURPOSES = ["answer", "judge"] as const;

function submissionsIn(journal: Journal): Submission[] {
  return (journal.read<string[]>("batches") ?? []).map((tag) => journal.read("batch", tag)!);
}

/** Restores the generation of a `--fresh` run that stopped before its batch gave any reply. */
export function resumeGenerations(journal: Journal): void {
  for (const { generations } of submissionsIn(journal)) {
    for (const purpose of PURPOSES) {
      while (journal.generations[purpose] < generations[purpose]) journal.startGeneration(purpose);
    }
  }
}

export class BatchLedger {
  #submissions = new Map<string, Submission>();
  #byCall = new Map<string, Submission>();
  /** By call id, the batches that other folders submitted, and that this journal has never had. */
  #elsewhere = new Map<string, Submission>();
  /** USD that earlier runs committed to calls which this run has not reached, by request. */
  #committed = new Map<string, number>();

  constructor(private readonly run: RunContext) {
    const { journal, budget, holders } = run;
    resumeGenerations(journal);
    for (const submission of submissionsIn(journal)) this.#index(submission);
    for (
      const submission of holders.flatMap((folder) => Journal.peek(folder, submissionsIn) ?? [])
    ) {
      if (journal.read("batch", submission.tag) !== undefined) continue;
      // It was another try that committed the money.
      const copy = { ...submission, generations: journal.generations, collected: false, try: "" };
      for (const id in copy.calls) this.#elsewhere.set(id, copy);
    }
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

  get isEmpty(): boolean {
    return this.#byCall.size + this.#elsewhere.size === 0;
  }

  /**
   * The open batch that holds this call. It adopts another folder's batch, as when a prompt was
   * edited while that batch held the baseline's calls.
   */
  claim(callId: string): Submission | undefined {
    const other = this.#elsewhere.get(callId);
    if (other && !other.collected && !this.#submissions.has(other.tag)) this.save(other);
    const holder = this.#byCall.get(callId);
    return holder?.collected ? undefined : holder;
  }

  replyTo(callId: string): Reply | undefined {
    if (!this.#byCall.get(callId)?.collected) return undefined;
    return this.run.journal.read<Reply>("batch reply", callId);
  }

  /** Releases the USD that an earlier run committed to this request, to be reserved again. */
  release(request: ChatRequest): number {
    if (this.#committed.size === 0) return 0;
    const hash = hashOf(request);
    const most = this.#committed.get(hash) ?? 0;
    this.#committed.delete(hash);
    this.run.budget!.spent -= most;
    return most;
  }

  save(submission: Submission): void {
    this.#index(submission);
    this.#write(submission, []);
  }

  /** Ends a batch and stores its replies, in one transaction. `replyTo` hands them out later. */
  collect(submission: Submission, replies: Map<string, Reply>): void {
    submission.collected = true;
    this.#forget(submission, Object.keys(submission.calls).filter((id) => !replies.has(id)));
    this.#write(submission, [...replies]);
  }

  /** Drops the stored replies that have since been recorded as calls. */
  tidy(): void {
    for (const submission of this.#submissions.values()) {
      if (!submission.collected) continue;
      const recorded = Object.keys(submission.calls).filter((id) =>
        isRecorded(this.run.journal, id)
      );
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
    this.run.journal.write([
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
