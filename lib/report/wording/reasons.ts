/** The wording of each obstacle to a verdict, and of its remedy. */
import type { CheckCause, Reason, Stress } from "../../stats/verdict.ts";

type Obstacle = Reason | CheckCause;

/** Each stress as a noun, to follow "allowing for". */
export const STRESS_NAMES: Record<Stress, string> = {
  missing_scores: "missing scores",
  cut_off: "answers cut off at the default token limit",
  labels_disagree: "labels that go against the judge",
  overlap: "the gap between the shared queries and the rest",
  non_answers: "replies that do not answer",
  judge_floor: "the judge's own error",
  tries: "the number of earlier tries",
};

/** Obstacles as clauses, to follow "Inconclusive:" or "as". */
const CLAUSES: Partial<Record<Obstacle, string>> = {
  tries: "a lead that would win a first try could be luck after so many",
  too_few: "too little data",
  too_few_labels: "too few queries are labelled",
  futility: "the run stopped early, as a win had become unlikely",
  different_times: "the versions were not timed together",
  sample_ratio: "the traffic split is not the intended one",
  blank_rates: "the versions were scored at different rates",
  no_look: "the run stopped before its first look",
  rules_disagree: "the default test does not bear this rule out",
  floor_unknown: "one round gives no noise floor",
  unsettled: "the run stopped before this was settled",
  judge: "the judge says so, and your labels do not rule it out",
  one_word: "many answers are a single word, and nothing has checked that they answer",
};

/** `LABEL` stands for the command that opens the labelling page. */
const REMEDIES: Partial<Record<Obstacle, string>> = {
  missing_scores: "Run it again to score the missing answers, or find out why they get no score.",
  cut_off: "Run it again with a higher --max-tokens.",
  labels_disagree: "Label 20 queries or more in the random order, and leave no gap: LABEL.",
  overlap: "Put the same queries to both versions.",
  non_answers: "Read those replies, and fix the prompt.",
  judge_floor: "Settle it with your own labels (LABEL), or use a model as the judge.",
  too_few_labels: "Label 20 queries or more, at random: LABEL.",
  different_times: "Run it again with --fresh, so that the versions are timed together.",
  sample_ratio: "Check the routing and the logging, or give the intended shares with --weights.",
  blank_rates: "Score the same share of each version's answers.",
  no_look: "Run it again, with a larger --budget if that stopped it.",
  rules_disagree: "Leave out --rule, and follow the default test.",
  floor_unknown: "Run it again with --rounds 3.",
  unsettled: "Run it again, with a larger --budget if that stopped it.",
  judge: "Label more answers: LABEL.",
  one_word: "Read them. If they do, add a ground truth or a model judge, or set answering: off " +
    "under checks.",
};

/** With these reasons, the figures do not mean what they seem to. */
export const UNSOUND: Reason[] = ["sample_ratio", "blank_rates", "no_look", "too_few_labels"];

export function clauseOf(obstacle: Obstacle): string | undefined {
  const stress = STRESS_NAMES[obstacle as Stress];
  return CLAUSES[obstacle] ?? (stress && `${stress} could change the result`);
}

export function remedyOf(obstacle: Obstacle, labelling = ""): string | undefined {
  return REMEDIES[obstacle]?.replace("LABEL", () => labelling);
}

/** Joins sentences with spaces, and skips falsy ones. */
export function sentences(...some: (string | false | null | undefined)[]): string {
  return some.filter(Boolean).join(" ");
}
