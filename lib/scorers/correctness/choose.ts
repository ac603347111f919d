/** Which of the values that a reply mentions is its answer. The same for every kind of value. */
import { type Marked, markedAnswers } from "../../text/final_answer.ts";
import {
  ALTERNATIVE,
  ASIDE,
  CIRCUMSTANCE,
  CONCLUDES,
  CORRECTS,
  DENIED,
  EXPLAINS,
  IN_A_ROW,
  OR_ALONE,
  PICKED,
  REASON,
  RESULT,
  RIGHT,
  STATED,
  TENTATIVE,
  WRONG,
} from "./cues.ts";
import { type Mention, type Reader, sentencesOf } from "./mentions.ts";

/** What a sentence puts forward. With several values it hedges. */
export interface Claim<T> {
  values: T[];
  /** Its words, for the score's reason. */
  text: string;
}

/** A claim, with what tells it from the reply's others. */
interface Weighed<T> extends Claim<T> {
  /** It stands alone, is stressed or is called right. */
  firm: boolean;
  /** It opens the reply, or follows its mark. */
  outright: boolean;
  concludes: boolean;
  weak: boolean;
  /** It follows "it is" or the like. */
  stated: boolean;
  sentence: string;
}

const NEAR = 64;
const EQUALS = /[=≈][\s*_€£]*$/;

/** The claim that is a reply's answer, and beside it any that a reader could as well take for it. */
export function choose<T>(reply: string, reader: Reader<T>): Claim<T>[] {
  const marks = markedAnswers(reply);
  for (const { text, by } of marks) {
    const claims = settle(claimsIn(text, reader, by), reader);
    if (claims.length > 0) return claims;
  }
  // What came before "Answer: none of them" is not the answer.
  if (marks.some(({ by }) => by !== "phrase")) return [];
  const claims = claimsIn(reply, reader);
  const settled = settle(claims, reader);
  // The working that follows an answer need not end on it.
  const working = reader.computed && claims.length > 1 && !CONCLUDES.test(settled[0].sentence)
    ? reply.search(EXPLAINS)
    : -1;
  return [...settled, ...working > 0 ? claimsIn(reply.slice(0, working), reader).slice(-1) : []];
}

function settle<T>(claims: Weighed<T>[], reader: Reader<T>): Weighed<T>[] {
  if (claims.length <= 1) return claims;
  const [first] = claims;
  const differs = ({ values }: Weighed<T>) => !reader.same(values[0], first.values[0]);
  let taken = first;
  for (const next of claims.slice(1)) {
    const replaces = next.firm || next.concludes ||
      (!taken.firm && (reader.computed ? taken.weak || !next.weak : isPlainer(next, taken)));
    if (replaces) taken = next;
  }
  const last = claims.at(-1)!;
  // A stressed number may be a step on the way to a later one.
  if (reader.computed && taken.firm && !taken.outright && !taken.concludes && !last.weak) {
    return [taken, last];
  }
  if (taken.firm || taken.concludes) return [taken];
  const guesses = claims.filter(({ sentence }) => TENTATIVE.test(sentence));
  if (guesses.some(differs) && guesses.length === claims.length) {
    return [{ ...taken, values: guesses.flatMap(({ values }) => values) }];
  }
  // With no working to go by, the answer may as well have come first.
  const mayLead = reader.computed && !first.weak && !claims.some(({ concludes }) => concludes);
  return mayLead ? [taken, first] : [taken];
}

function isPlainer<T>(next: Weighed<T>, taken: Weighed<T>): boolean {
  if (next.stated) return !taken.stated || /^(?:however|but)\b/i.test(next.sentence);
  return taken.weak && !next.weak;
}

/** Each sentence's claim. An answer that is given outright stands until the reply corrects it. */
function claimsIn<T>(text: string, reader: Reader<T>, by?: Marked["by"]): Weighed<T>[] {
  const claims: Weighed<T>[] = [];
  const met = new Map<string, number>();
  let [isGiven, isDoubted] = [false, false];
  for (const [i, { sentence, listed }] of sentencesOf(text, reader).entries()) {
    isDoubted ||= i > 0 && CORRECTS.test(sentence.slice(0, 24));
    if ((isGiven && !isDoubted) || (i > 0 && ASIDE.test(sentence))) continue;
    const all = asserted(sentence, reader);
    for (const mention of reader.computed ? all : []) {
      const written = sentence.slice(mention.start, mention.end);
      if (!met.has(written) || EQUALS.test(mention.before)) met.set(written, i);
      mention.since = met.get(written);
    }
    const claim = claimOf(sentence, all, reader, { listed, opens: i === 0, by });
    if (claim && isDoubted && (claim.stated || claim.firm)) {
      claims.push({ ...claim, concludes: true });
    } else if (claim && !isGiven) claims.push(claim);
    // "The answer is helpful" is no mark, whatever follows it.
    if (i === 0 && !claim && by === "phrase" && !/:[\s*]*$/.test(sentence)) break;
    isGiven ||= i === 0 && claim?.outright === true;
  }
  return claims;
}

function claimOf<T>(
  sentence: string,
  all: Placed<T>[],
  reader: Reader<T>,
  { listed, opens, by }: { listed: boolean; opens: boolean; by?: Marked["by"] },
): Weighed<T> | undefined {
  if (all.length === 0) return undefined;
  const isMarked = opens && by !== undefined;
  const isCalledRight = (m: Placed<T>) =>
    !reader.computed && (RIGHT.test(m.after) || PICKED.test(m.before));
  if (listed && !isMarked && !RIGHT.test(sentence.slice(-NEAR)) && !isCalledRight(all[0])) return;

  const turn = Math.max(sentence.search(CONCLUDES), sentence.search(CORRECTS));
  const bold = all.filter((m) => isBold(m.before, sentence.slice(m.end, m.end + NEAR)));
  // Stress on every candidate picks none.
  const stressed = reader.computed || new Set(bold.map((m) => m.value)).size < 3 ? bold : [];
  const leads = !/[\p{L}\p{N}]/u.test(sentence.slice(0, all[0].start)) && !sentence.includes("=") &&
    (reader.computed
      ? all.length === 1 && /^\W*(?:\p{L}+\W*)?$/u.test(all[0].after)
      : /^[\s*_]*(?:[^\p{L}\s*_]|$)/u.test(all[0].after));
  const outright = (isMarked || leads || listed) && !CORRECTS.test(sentence);
  const isNear = (m: Placed<T>) => m.start < 24 && !/\p{L} +\p{L}|\p{sc=Han}/u.test(m.before);
  const taken = reader.computed
    ? resultOf(sentence, all, stressed, turn, outright && isNear(all[0]))
    : (outright ? all[0] : all.find(isCalledRight) ?? stressed[0] ??
      (turn < 0 ? undefined : all.find((m) => m.start > turn)) ?? mainClause(sentence, all));

  const group = alternativesOf(taken, all, sentence, !reader.computed || isMarked);
  const isWorking = reader.computed === true && sentence.includes("=");
  const isGiven = isMarked &&
    (by === "enclosure" || !reader.computed ||
      (by === "phrase" ? isNear(all[0]) : isNear(taken) && !isWorking && !taken.weak));
  return {
    values: [taken.value, ...group.map((m) => m.value).filter((v) => !reader.same(v, taken.value))],
    text: sentence.slice(group[0].start, group.at(-1)!.end),
    firm: isGiven || leads || listed || isCalledRight(taken) ||
      (stressed.includes(taken) && !taken.weak && !isWorking),
    outright: isGiven || leads ||
      (!reader.computed && (stressed.includes(taken) || isCalledRight(taken))),
    concludes: turn >= 0 || isWorking,
    weak: taken.weak === true,
    stated: STATED.test(taken.before),
    sentence,
  };
}

/** A mention, with the words before it and those up to the next. */
type Placed<T> = Mention<T> & {
  before: string;
  after: string;
  /** The sentence that last worked it out, or else first gave it. */
  since?: number;
};

/** The mentions that a sentence does not deny. */
function asserted<T>(sentence: string, reader: Reader<T>): Placed<T>[] {
  let isDenied = false;
  return reader.find(sentence).flatMap((mention, i, all) => {
    const { start, end } = mention;
    const before = sentence.slice(Math.max(0, start - NEAR), start);
    const after = sentence.slice(end, Math.min(end + NEAR, all[i + 1]?.start ?? Infinity));
    const gap = sentence.slice(Math.max(all[i - 1]?.end ?? 0, start - NEAR / 2), start);
    isDenied = DENIED.test(gap) || (isDenied && OR_ALONE.test(gap));
    if (!isDenied) return WRONG.test(after) ? [] : { ...mention, before, after };
    const value = reader.opposite?.(mention.value);
    return value === undefined ? [] : { ...mention, value, before, after };
  });
}

function isBold(before: string, after: string): boolean {
  return before.split("**").length % 2 === 0 && /^[^*]{0,30}[^*:]?\*\*/.test(after);
}

/** In "Although it starts negative, it is positive", the second. */
function mainClause<T>(sentence: string, all: Placed<T>[]): Placed<T> {
  const concession = sentence.match(
    /^\W{0,8}(?:although|though|while|despite)\b[^,]*,|^.*?\bbut\b/i,
  );
  const main = all.filter(({ start }) => start >= (concession?.[0].length ?? 0));
  return main.find(({ before }) => STATED.test(before)) ??
    main.find(({ after }) => /^["'”]/.test(after)) ?? main[0] ?? all[0];
}

/** The number that a sentence arrives at, and not one of its reasons or asides. */
function resultOf<T>(
  sentence: string,
  all: Placed<T>[],
  stressed: Placed<T>[],
  turn: number,
  outright: boolean,
): Placed<T> {
  if (all.length === 1 && !EQUALS.test(all[0].before)) return all[0];
  const narrow = (some: Placed<T>[], keep: (m: Placed<T>) => boolean) =>
    some.some(keep) ? some.filter(keep) : some;
  const reason = sentence.search(REASON);
  const isWorking = sentence.includes("=");
  let some = narrow(all, (m) => !/[([][^)\]]*$/.test(m.before));
  if (!isWorking && some.some((m) => m.asked && !m.weak)) some = some.filter((m) => m.asked);
  if (turn < reason) {
    // Unless all before it is given, as in "22 more than that, which is 48 + 22 = 70".
    const main = some.filter((m) => m.start < reason);
    if (main.some((m) => !m.weak) || (main.length > 0 && !isWorking)) some = main;
  }
  const operator = isWorking ? /^[^,;:(]*[-+×*/÷=^] |^ ?x / : /^[\s*)]*[-+×*/÷x^] /;
  if (outright && !operator.test(some[0].after.replaceAll("**", "") + " ")) return some[0];
  const bold = new Set(stressed);
  some = narrow(some, (m) => bold.has(m) && !m.weak);
  some = narrow(some, (m) => m.start > turn);
  const result = some.findLast((m) => EQUALS.test(m.before));
  if (result) return Object.assign(result, { weak: false });
  some = narrow(narrow(some, (m) => !m.weak), (m) => RESULT.test(m.before));
  // Of those left, the earlier ones were steps on the way to the newest.
  return narrow(some, (m) => !CIRCUMSTANCE.test(m.before))
    .reduce((newest, m) => m.since! >= newest.since! ? m : newest);
}

/** `taken` with those that are offered beside it, as in "A, B or C". */
function alternativesOf<T>(
  taken: Placed<T>,
  all: Placed<T>[],
  sentence: string,
  commasJoin: boolean,
): Placed<T>[] {
  const isWorking = sentence.includes("=");
  const joined = (i: number) => {
    if (!all[i] || !all[i + 1] || all[i + 1].start - all[i].end > NEAR) return false;
    const gap = sentence.slice(all[i].end, all[i + 1].start);
    const isRange = /^[-–]$/.test(gap)
      ? !isWorking
      : gap === " and " && sentence.endsWith("between ", all[i].start);
    return isRange || ALTERNATIVE.test(gap) ||
      (commasJoin && /[^\s*(]|^\s$/.test(gap) && IN_A_ROW.test(gap));
  };
  let [from, to] = [all.indexOf(taken), all.indexOf(taken)];
  while (joined(from - 1)) from--;
  while (joined(to)) to++;
  const group = all.slice(from, to + 1);
  // In "Of A and B, B is better", the last is picked out of the others.
  return group.findIndex(({ value }) => value === taken.value) < group.indexOf(taken)
    ? [taken]
    : group;
}

/** The values that a reply states anywhere, with no alternative beside them. */
export function statedIn<T>(reply: string, reader: Reader<T>): Claim<T>[] {
  return sentencesOf(reply, reader).flatMap(({ sentence }) => {
    const all = asserted(sentence, reader);
    const offers = (a?: Placed<T>, b?: Placed<T>) =>
      a && b && a.after.length < 16 && ALTERNATIVE.test(a.after) && !reader.same(a.value, b.value);
    return all.filter((m, i) => !offers(all[i - 1], m) && !offers(m, all[i + 1])).map((m) => ({
      values: [m.value],
      text: sentence.slice(m.start, m.end),
    }));
  });
}
