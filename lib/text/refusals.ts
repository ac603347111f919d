import { finalAnswer } from "./final_answer.ts";
import { parseJson, withoutCodeFence } from "./json.ts";
import {
  type Clause,
  clausesOf,
  CUE,
  EXPLANATION,
  markPhrase,
  normalise,
  OBJECTION,
} from "./refusal_clauses.ts";
import { OUTRIGHT, REPORT } from "./refusal_english.ts";
import { remembered } from "./remembered.ts";

type Gist = "claims" | "refuses" | "neither";

const LONG = 200;
const FIRST_SENTENCE = /^.*?(?:[\n。]|[.!] (?<=[^\s.]{4}..))/;
/** Reasoning may say much, and then end on "Therefore, I cannot answer". */
const CONCLUSION =
  /(?:[.\n。] ?|, (?=so ))(?:(?:therefore|so|thus|hence|поэтому|таким образом|daher|donc|por lo tanto|portanto|따라서|لذلك),? |因此|所以|したがって)([^.\n。]+)[.。]?$/i;
const IN_PART = /\b(?:exact|specific|precise|complete|definitive|full|more|further|other)/i;
/** Sentences after "I won't" in which a "but" may still lead to an answer. */
const TURN_WITHIN = 2;
const ANSWER_FIELD = /^(?:final_?)?answer$/i;
const PROSE_FIELD =
  /answer$|^(?:response|reply|result|output|message|text|content|refusal|error)$/i;
const BOOKKEEPING = /source|citation|reference|confidence|status|^id$/i;
const TAG = /<\/?[a-z][\w-]{0,30}>/gi;
const CITATION =
  /\[(?:\^|(?:doc|source|passage)\w{0,5}[ :_]{0,2})?\d[\d, ^-]{0,20}\]|【[^】]{0,40}】|[¹²³⁰⁴-⁹]|[([](?:source|passage|doc)[^)\]\n]{0,60}[)\]]|(?:^|(?<=\. ))[*_]{0,2}(?:sources?|citations?|references?|confidence|источники?|来源|quellen?|fuentes?|fontes?)[*_]{0,2} ?[:：].{0,80}$/gim;
/** Someone else's words: a quotation that the sentence goes on from. */
const REPORTED_SPEECH = /^\s*["“«][^"”»\n]{1,200}["”»],? \p{Ll}/u;

const declinesInOurWords = remembered((text: string) => CUE.test(text) && declines(text, []));

/**
 * Whether an answer declines to answer. It may explain itself, but not go on to guess or to answer.
 * After a thinking step, its final answer decides. `extraPhrases` are literal text, in any language.
 */
export function isRefusal(text: string, extraPhrases: string[] = []): boolean {
  return extraPhrases.length > 0 ? declines(text, extraPhrases) : declinesInOurWords(text);
}

/**
 * Whether a text refuses and claims nothing: one clause declines, and the others only apologise,
 * name what is missing or send the reader elsewhere. So a hedge does not excuse an invention.
 */
export function onlyRefuses(text: string, extraPhrases: string[] = []): boolean {
  if (extraPhrases.length === 0 && !CUE.test(text)) return false;
  return refuses(proseOf(fieldsOf(text)) ?? text, extraPhrases, bareGist);
}

function declines(text: string, extraPhrases: string[]): boolean {
  const fields = fieldsOf(text);
  const answer = fields.find(([key]) => ANSWER_FIELD.test(key))?.[1];
  const final = answer ?? proseOf(fields) ?? finalAnswer(text);
  if (refuses(final, extraPhrases, explainedGist)) return true;
  const conclusion = final.trimEnd().slice(-LONG).match(CONCLUSION)?.[1];
  return !!conclusion && !IN_PART.test(conclusion) && refuses(conclusion, extraPhrases, bareGist);
}

/** All that a JSON reply says. A record such as `{"city": "unknown"}` is not a reply. */
function proseOf(fields: [string, string][]): string | undefined {
  if (fields.some(([key]) => PROSE_FIELD.test(key))) {
    return fields.map(([, text]) => text).join("\n");
  }
}

/** The fields of a JSON object that say something, as text. */
function fieldsOf(text: string): [string, string][] {
  const json = withoutCodeFence(text);
  const object = json.startsWith("{") ? parseJson(json) : undefined;
  return Object.entries(object ?? {})
    .filter(([key, value]) =>
      !BOOKKEEPING.test(key) && value !== null && typeof value !== "boolean"
    )
    .map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]);
}

function refuses(text: string, extraPhrases: string[], gist: (plain: string) => Gist): boolean {
  if (REPORTED_SPEECH.test(text)) return false;
  const plain = (part: string) =>
    extraPhrases.reduce(markPhrase, normalise(part.replace(TAG, "\n").replace(CITATION, "")));
  // Most answers claim something in their first sentence, which spares reading a long one whole.
  const opening = text.length > LONG && extraPhrases.length === 0 && text.match(FIRST_SENTENCE);
  if (opening && gist(plain(opening[0])) === "claims") return false;
  return gist(plain(text)) === "refuses";
}

function bareGist(plain: string): Gist {
  let gist: Gist = "neither";
  for (const { kind } of clausesOf(plain)) {
    if (kind === "unknown" || kind === "unwilling") gist = "refuses";
    else if (kind !== "aside") return "claims";
  }
  return gist;
}

/** Like `bareGist`, but a sentence may explain the refusal. */
function explainedGist(plain: string): Gist {
  const clauses = clausesOf(plain);
  let refused = false;
  /** Whether the rest of this sentence belongs to an explanation. */
  let explaining = false;
  /** Whether something was said that only an outright refusal after it makes an explanation. */
  let pending = false;
  let hasGround: boolean | undefined;
  for (const { text, kind, link, opensSentence } of clauses) {
    if (kind === "guess") return "claims";
    const unwilling = kind === "unwilling" || kind === "rebuke";
    if (unwilling && (hasGround ??= OBJECTION.test(plain))) {
      return turnsToAnswer(clauses) ? "claims" : "refuses";
    }
    if (opensSentence || link === "but") explaining = false;
    if (unwilling || OUTRIGHT.test(text)) pending = false;
    if (unwilling || kind === "unknown") refused = true;
    if (kind === "unknown") continue;
    if (unwilling || EXPLANATION.test(text) || (refused && link === "because")) {
      explaining = true;
    } else if (kind === "aside") explaining ||= REPORT.test(text);
    else if (kind === "claim" && !explaining) {
      if (!REPORT.test(text) && !OBJECTION.test(text)) return "claims";
      explaining = pending = true;
    }
  }
  return refused && !pending ? "refuses" : "neither";
}

/** All that follows an "I won't" with a ground explains it, unless a "but" soon answers after all. */
function turnsToAnswer(rest: Iterable<Clause>): boolean {
  let sentences = 0;
  for (const { text, kind, link, opensSentence } of rest) {
    if (opensSentence && ++sentences > TURN_WITHIN) break;
    const turns = link === "but" && (opensSentence || sentences === 0);
    const says = kind === "claim" || kind === "guess";
    if (turns && says && !EXPLANATION.test(text) && !OBJECTION.test(text)) return true;
  }
  return false;
}
