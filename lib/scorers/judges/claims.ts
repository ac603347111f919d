import { inputOf } from "../../experiment/input.ts";
import { judgeMessages, objectSchema } from "./prompt.ts";
import { objectWith, reasonIn, unreadable } from "./reply.ts";
import { stanceField } from "./stance.ts";
import type { AskJudge, Sample, Score } from "../scorer.ts";

const SPLIT = `You split an answer into the statements of fact that it makes.
Each statement is one short sentence that can be understood alone, in the answer's language. Use \
the question to make a full sentence of a short answer. Include guesses and hedged statements. \
Leave out greetings, apologies, refusals and remarks that something is not known. Add nothing, and do not \
check whether the statements are true.`;

const CHECK = `You check statements against a context.
A statement is supported if the context says it or it follows directly from the context. One that \
the context contradicts or leaves out is not supported, even if it is true.`;

const STATEMENTS = { type: "array", items: { type: "string" } };
const VERDICT = objectSchema({ reason: { type: "string" }, supported: { type: "boolean" } });
const VERDICTS = objectSchema({ verdicts: { type: "array", items: VERDICT } });

/** Faithfulness as the supported share of an answer's statements, in two calls. */
export async function claimsFaithfulness(sample: Sample, ask: AskJudge): Promise<Score> {
  const { query, context, answer } = sample;
  // Hide the context, or the judge would correct the statements as it split them.
  const { columns: { context: _, ...columns }, chat } = inputOf(query);
  const input = { chat, columns, attachments: [] };
  const field = stanceField(input);
  const { statements, ...stance } = await ask({
    messages: judgeMessages(
      `${SPLIT}\n${field.task}`,
      `{"statements": ["..."], ${field.reply}}`,
      { answer },
      input,
    ),
    schema: objectSchema({ statements: STATEMENTS, stance: field.schema }),
    // Statements repeat their subject, and Chinese takes about a token a character.
    maxTokens: Math.min(256 + answer.length, 4096),
    read: (reply) => ({
      statements: readStatements(reply),
      ...field.read(objectWith("statements", reply)),
    }),
  });
  if (statements.length === 0) {
    return stance.stance === "declines"
      ? { value: 1, reason: "a refusal claims nothing", ...stance }
      : { value: null, reason: "the judge found no statements in the answer", ...stance };
  }

  const count = statements.length;
  const verdicts = await ask({
    messages: judgeMessages(
      `${CHECK}\nGive one verdict for each statement, in their order: exactly ${count}.`,
      '{"verdicts": [{"reason": "a few words", "supported": true or false}]}',
      { context, ...Object.fromEntries(statements.map((text, i) => [`statement_${i + 1}`, text])) },
    ),
    schema: VERDICTS,
    maxTokens: Math.min(128 + 64 * count, 4096),
    read: (reply) => readVerdicts(reply, count),
  });

  const claims = statements.map((statement, i) => ({
    statement,
    supported: verdicts[i].supported,
  }));
  const supported = claims.filter((claim) => claim.supported).length;
  const fault = verdicts.find((verdict) => !verdict.supported)?.reason;
  return {
    value: supported / count,
    reason: `${supported} of ${count} statements supported${fault ? `: ${fault}` : ""}`,
    details: { claims: JSON.stringify(claims) },
    ...stance,
  };
}

function readStatements(reply: string): string[] {
  const list = objectWith("statements", reply)?.statements;
  if (!Array.isArray(list) || list.some((item) => typeof item !== "string")) {
    throw unreadable("has no list of statements", reply);
  }
  // A statement that is said twice counts once.
  return [...new Set(list.map((statement: string) => statement.trim()).filter(Boolean))];
}

function readVerdicts(reply: string, count: number): { supported: boolean; reason?: string }[] {
  const list = objectWith("verdicts", reply)?.verdicts;
  if (!Array.isArray(list)) throw unreadable("has no list of verdicts", reply);
  if (list.length !== count) {
    throw unreadable(`has ${list.length} verdicts for ${count} statements`, reply);
  }
  return list.map((verdict) => {
    const supported = verdict?.supported;
    if (typeof supported === "boolean") return { supported, reason: reasonIn(verdict) };
    throw unreadable("has a verdict that is neither true nor false", reply);
  });
}
