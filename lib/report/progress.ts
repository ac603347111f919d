/** A stage's progress and log lines: in a terminal, in a log file, or in a notebook's cell. */
import type { Row } from "../records.ts";
import type { Block } from "./blocks.ts";
import { counted, formatCount, formatUsd, plainText } from "../text/format.ts";
import { failureOf } from "./failures.ts";
import { toMimeBundle } from "./notebook.ts";
import { toTerminal } from "./terminal.ts";

const BAR_WIDTH = 20;
const REDRAW_MS = 200;
/** The time between progress lines where a line cannot be redrawn, such as in CI. */
const REPRINT_MS = 10_000;

/** Reading `Deno.jupyter` throws outside a kernel. */
export function inNotebook(): boolean {
  try {
    return Boolean(Deno.jupyter);
  } catch {
    return false;
  }
}

/** Shows blocks apart from a command's result: on standard error, or in the running cell. */
export async function announce(blocks: Block[]): Promise<void> {
  if (inNotebook()) await Deno.jupyter.display(toMimeBundle(blocks), { raw: true });
  else console.error("%s", toTerminal(blocks));
}

function bar(done: number, total: number): string {
  const filled = Math.min(BAR_WIDTH, Math.floor(BAR_WIDTH * done / (total || 1)));
  return "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
}

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${formatCount(seconds / 60)} min`;
}

export class ProgressDisplay {
  /** The number of finished answers, including failed ones. */
  done = 0;
  failed = 0;
  /** The number of answers that arrived, but on which a scorer failed. */
  unscored = 0;
  calls = 0;
  replayed = 0;
  /** USD in this run; `null` until a call has a price. */
  spent: number | null = null;

  #total: number;
  #quiet: boolean;
  #download?: string;
  /** When the first real call ended. The replays before it say nothing about the pace. */
  #paceFrom?: { time: number; done: number };
  #medium = inNotebook() ? "notebook" : Deno.stderr.isTerminal() ? "terminal" : "log";
  #displayId?: string;
  #timer: ReturnType<typeof setInterval>;

  constructor(total: number, quiet = false) {
    this.#total = total;
    this.#quiet = quiet;
    this.#timer = setInterval(() => this.#draw(), this.#medium === "log" ? REPRINT_MS : REDRAW_MS);
  }

  log = (line: string): void => {
    if (this.#medium === "terminal") this.#write("\r\x1b[K");
    console[this.#medium === "notebook" ? "log" : "error"]("%s", plainText(line));
  };

  onDownload = ({ file, bytes, total }: { file: string; bytes: number; total: number }): void => {
    const megabytes = `${formatCount(bytes / 1e6)}/${formatCount(total / 1e6)} MB`;
    this.#download = bytes < total ? `${bar(bytes, total)} ${megabytes} of ${file}` : undefined;
  };

  async finish(): Promise<void> {
    clearInterval(this.#timer);
    this.#paceFrom = this.#download = undefined;
    await this.#draw();
    if (this.#medium === "terminal" && !this.#quiet) this.#write("\n");
  }

  countAnswers(rows: Row[]): void {
    this.done += rows.length;
    for (const row of rows) {
      const failure = failureOf(row);
      if (failure) this[failure.kind]++;
    }
  }

  countCall(cost: number | null, replayed: boolean): void {
    if (replayed) return void this.replayed++;
    this.calls++;
    this.#paceFrom ??= { time: performance.now(), done: this.done };
    if (cost !== null) this.spent = (this.spent ?? 0) + cost;
  }

  #line(): string {
    const from = this.#paceFrom;
    const secondsEach = from && (performance.now() - from.time) / 1000 / (this.done - from.done);
    return this.#download ?? [
      `${bar(this.done, this.#total)} ${formatCount(this.done)}/${
        formatCount(this.#total)
      } answers`,
      this.failed > 0 && `${formatCount(this.failed)} failed`,
      this.unscored > 0 && `${formatCount(this.unscored)} unscored`,
      counted(this.calls, "new call"),
      this.replayed > 0 && `${formatCount(this.replayed)} replayed`,
      this.spent !== null && formatUsd(this.spent),
      Number.isFinite(secondsEach) && `${duration(secondsEach! * (this.#total - this.done))} left`,
    ].filter(Boolean).join(" · ");
  }

  async #draw(): Promise<void> {
    if (this.#quiet) return;
    const line = plainText(this.#line());
    if (this.#medium === "log") return console.error("%s", line);
    // With wrapping off, a narrow window cannot leave a trail of half-lines.
    if (this.#medium === "terminal") return this.#write(`\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
    const type = this.#displayId ? "update_display_data" : "display_data";
    this.#displayId ??= crypto.randomUUID();
    await Deno.jupyter.broadcast(type, {
      data: { "text/plain": line },
      metadata: {},
      transient: { display_id: this.#displayId },
    });
  }

  #write(text: string): void {
    Deno.stderr.writeSync(new TextEncoder().encode(text));
  }
}
