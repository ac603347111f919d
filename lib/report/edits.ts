/** Describes in a few words how two versions differ. */
import { truncate } from "../text/format.ts";
import type { VersionFacts } from "./facts.ts";

const MOST_CHARS = 160;

/** Such as `model x, adds "Be brief."`; empty where nothing that is known differs. */
export function editBetween(before: VersionFacts, after: VersionFacts): string {
  // An app has no prompt that can be seen.
  if (!before.prompt !== !after.prompt) {
    return after.prompt ? "a prompt in place of an app" : "an app in place of a prompt";
  }
  return [
    after.model !== before.model && after.model && `model ${after.model}`,
    after.temperature !== before.temperature && `temperature ${after.temperature ?? "unknown"}`,
    sentencesOnlyIn(after, before, "adds"),
    sentencesOnlyIn(before, after, "drops"),
  ].filter(Boolean).join(", ") || (after.prompt === before.prompt ? "" : "rearranges the prompt");
}

function sentencesOnlyIn(one: VersionFacts, other: VersionFacts, verb: string): string | false {
  const sentencesOf = ({ prompt }: VersionFacts): Set<string> =>
    new Set(
      (prompt ?? "").split(/\n|(?<=[.!?] |[。！？])/).map((text) => text.trim()).filter(Boolean),
    );
  const own = [...sentencesOf(one).difference(sentencesOf(other))];
  return own.length > 0 && `${verb} "${truncate(own.join(" "), MOST_CHARS)}"`;
}
