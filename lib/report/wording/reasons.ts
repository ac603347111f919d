/** For each thing that can stand in a verdict's way: what it is, and what removes it. */
import type { CheckCause, Reason } from "../../stats/verdict.ts";

interface Obstacle {
  /** A clause, to follow "Inconclusive:" or "as". */
  what: string;
  /** `LABEL` stands for the command that opens the labelling page. */
  remedy?: string;
}

const RAISE_THE_BUDGET = "Run it again, with a larger --budget if that stopped it.";

export const OBSTACLES: Partial<Record<Reason | CheckCause, Obstacle>> = {
  // The stresses.
  missing_scores: {
    what: "missing scores could change the result",
    remedy: "Run it again to score the missing answers, or find out why they get no score.",
  },
  cut_off: {
    what: "answers were cut off at the default token limit",
    remedy: "Run it again with a higher --max-tokens.",
  },
  labels_disagree: {
    what: "your labels do not bear the judge out",
    remedy: "Label 20 queries or more in the random order, and leave no gap: LABEL.",
  },
  overlap: {
    what: "the queries that both versions got disagree with the rest",
    remedy: "Put the same queries to both versions.",
  },
  non_answers: {
    what: "the difference rests on replies that do not answer",
    remedy: "Read those replies, and fix the prompt.",
  },
  judge_floor: {
    what: "the difference may be the judge's own error",
    remedy: "Settle it with your own labels (LABEL), or use a model as the judge.",
  },
  tries: { what: "a lead that would win a first try could be luck after so many" },

  // What keeps a claim from being tested.
  too_few: { what: "too little data" },
  futility: { what: "the run stopped early, as a win had become unlikely" },
  too_few_labels: {
    what: "too few queries are labelled",
    remedy: "Label 20 queries or more, at random: LABEL.",
  },
  different_times: {
    what: "the versions were not timed together",
    remedy: "Run it again with --fresh, so that the versions are timed together.",
  },
  sample_ratio: {
    what: "the traffic split is not the intended one",
    remedy: "Check the routing and the logging, or give the intended shares with --weights.",
  },
  blank_rates: {
    what: "the versions were scored at different rates",
    remedy: "Score the same share of each version's answers.",
  },
  no_look: { what: "the run stopped before its first look", remedy: RAISE_THE_BUDGET },
  rules_disagree: {
    what: "the default test does not bear this rule out",
    remedy: "Leave out --rule, and follow the default test.",
  },
  floor_unknown: {
    what: "one round gives no noise floor",
    remedy: "Run it again with --rounds 3.",
  },

  // What else keeps a check from holding.
  unsettled: { what: "the run stopped before this was settled", remedy: RAISE_THE_BUDGET },
  judge: {
    what: "the judge says so, and your labels do not rule it out",
    remedy: "Label more answers: LABEL.",
  },
  one_word: {
    what: "many answers are a single word, and nothing has checked that they answer",
    remedy: "Read them. If they do, add a ground truth or a model judge, or set answering: off " +
      "under checks.",
  },
};

/** With these reasons, the figures do not mean what they seem to. */
export const UNSOUND: Reason[] = ["sample_ratio", "blank_rates", "no_look", "too_few_labels"];

export function remedyOf(obstacle: Reason | CheckCause, labelling: string): string | undefined {
  return OBSTACLES[obstacle]?.remedy?.replace("LABEL", () => labelling);
}

/** Joins the sentences that there are. */
export function sentences(...some: (string | false | null | undefined)[]): string {
  return some.filter(Boolean).join(" ");
}
