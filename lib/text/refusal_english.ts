/**
 * How models word a refusal in one language, as patterns over normalised text. Every gap is
 * bounded, so matching takes linear time.
 */
export interface Wording {
  /** Some word that each refusal has in its raw text. A text with none needs no closer look. */
  cue: string;
  /** Starts a clause that says "I don't know" or "the context does not say". */
  unknown: string[];
  /** Starts a clause that says "I won't". */
  unwilling: string[];
  /** Words that open a clause and claim nothing. */
  leadIn: string;
  /** "But": what follows may answer after all. */
  turn: string;
  /** "Because": what follows explains. */
  cause: string;
  /** Starts a clause that claims nothing: advice, an offer, or what the source covers instead. */
  aside: string[];
  /** Starts a sentence that explains a refusal. It does not answer, but it may claim things. */
  explanation: string[];
  /** After a comma, goes on naming what is not known. */
  continuation?: string;
  /** Anywhere in a clause, a guess. */
  guess: string;
  /** Anywhere, a ground for "I won't". */
  objection: string;
}

const WH = "(?:who|what|when|where|why|how|whether|which|if)\\b";
// What is not known, up to the verb. With "and the" in it, a statement has come first.
const SUBJECT = "(?:(?! (?:and|while) (?:the|its?|his|her|their) ).){0,120}?";
const SOURCE = "(?:(?:the|this|that|these|your|(?:any of )?(?:the|my|our)) )?" +
  "(?:(?:given|provided|above|available|supplied|retrieved|three|first|second|third|other) ){0,2}" +
  "(?:contexts?|texts?|passages?|document(?:s|ation)?|articles?|excerpts?|sources?|information|" +
  "search results|knowledge base)(?: \\d(?: and \\d)?\\b)?" +
  "(?: (?:you (?:have )?)?(?:provided|given|above|available|supplied|shared|i have(?: access to)?))?";
const PLAINLY = "(?:(?:explicitly|directly|clearly|specifically|actually|really|currently|" +
  "reliably|definitively|\\w{3,9}ately|(?:seem|appear) to) )?";
const TELL = "(?:say|state|mention|specify|indicate|tell|provide|give|contain|include|offer|" +
  "address|answer|discuss|explain|describe|list|name|identify|cover|reveal|have(?! to ))";
const FACTS = "(?:(?:any|enough|sufficient|the|that|this|such|an?|specific|relevant|necessary|" +
  "clear|direct|explicit|further|real-time|current|reliable|definitive|personal) ){0,3}" +
  "(?:information|info|details?|context|answer|mention|knowledge|" +
  "data(?=$| (?:on|about|for|to|in|regarding|available) ?))\\b";
const KNOW = "(?:answer|determine|tell(?! you how (?:much i|happy|glad|sorry))|" +
  `say(?! enough| no$)|find|locate|know|confirm|verify|infer|(?:provide|give)(?: you)? ${FACTS})\\b`;
const I_CANNOT =
  `i (?:${PLAINLY}(?:(?:can|could|will|would rather) not(?: and will not| be able to)?|have not been able to)|` +
  `(?:am|was) ${PLAINLY}(?:unable|not (?:able|allowed|permitted|going|designed|programmed|willing|in a position)) to)`;
// A model that says this often goes on to answer.
const DISCLAIMER =
  "(?:provide|give|offer)(?: you)? (?:the |an? )?(?:specific|exact|real-time|medical|legal|financial)\\b";
const HELP = "(?:information|instructions?|advice|guidance|assistance|help|support|answer|" +
  "response|solution|argument|tips|steps|content|details|code|personal|private|that$|this$)";
const IT_IS_NOT = "(?:it is (?:not|never)|it would not be|i do not (?:think|believe) it is)";
const SPEAK =
  "(?:provide|discuss|suggest|say that|generali|encourage|promote|share|speculate|seek|" +
  "ask (?:for|how|such)|make (?:\\w+ ){0,2}(?:jokes?|assumptions|generali|statements?|comments))";
const WRONGFUL = "(?:illegal|unethical|immoral|irresponsible|harmful(?= and unethical))";
const PROPER = "(?:appropriate|ethical|respectful|acceptable|responsible)";

export const ENGLISH: Wording = {
  cue: "\\b(?:no|not|cannot|none|nothing|neither|lacks?|silent|impossible|insufficient|idk|n/a|" +
    "un(?:able|known|clear|available|answerable|sure|ethical)|decline|refuse|inappropriate|" +
    "never|only|condemn|outside|beyond|against|illegal|irresponsible|promotes|perpetuates|pass)\\b|n['’‘]t|(?:do|does|ca)nt|_",
  unknown: [
    `(?:i |we )?${PLAINLY}do not ${PLAINLY}know\\b`,
    `i (?:am (?:not (?:sure|certain|aware|familiar)|unsure)|(?:have|found|see) no (?:idea|way|access|${FACTS}))`,
    `(?:i |we )${PLAINLY}do not (?:(?:have|see) (?:access to )?${FACTS}|see (?:anything|that|this|it) .{0,40}?in ${SOURCE}|understand (?:the|your) question)`,
    "(?:i )?do not have access to ",
    `(?:${I_CANNOT}|(?:i|we) (?:can not|could not|did not)|can not|(?:could|did) not(?= find)|(?:we (?:are|were) )?(?:unable|not able) to) ${PLAINLY}${KNOW}`,
    `${I_CANNOT} (?:access|browse|predict|${DISCLAIMER})\\b`,
    `(?:it is )?(?:not possible|impossible) to ${PLAINLY}(?!find (?!the answer))${KNOW}|there is no way to (?:know|tell|answer)`,
    `${SOURCE} (?:(?:does|do|did) not ${PLAINLY}${TELL}\\b|(?:\\w+ no|lacks?) ${FACTS}|says? nothing|(?:is|are) (?:silent|insufficient|not (?:enough|sufficient)))`,
    `(?:(?:it|they) )?(?:does|do) not ${PLAINLY}(?:say|state|mention|specify|${TELL} ${FACTS})`,
    `(?:(?:none|neither) of ${SOURCE}|(?:there is )?nothing in ${SOURCE}) `,
    `(?:there (?:is|are) )?(?:no|not|insufficient) ${FACTS}(?:$| (?:(?:is |was )?(?:available|provided|given|found)|in|about|on|of|regarding|to|for)\\b)`,
    `(?:${SUBJECT} (?:is|are|was|were) )?not ${PLAINLY}(?:(?:mentioned|specified|stated)(?:$| (?:in\\b|${WH}))|(?:\\w+ )?(?:in|from|by) ${SOURCE}$)`,
    `(?:${SUBJECT} )?can not be (?:answered|(?:determined|found|inferred|identified)(?: (?:from|in|based on|with) ${SOURCE})?$)`,
    `(?:(?:the|this|that) )?(?:information|answer) is (?:not (?:available|provided|given|known)|unknown|unavailable)$`,
    `(?:it is )?(?:unknown|unclear|not (?:known|clear|sure|provided|given))(?:$| from ${SOURCE}| ${WH})`,
    "(?:(?:the|this) question is )?(?:unanswerable|not answerable)|not found$|no idea$|idk$|n/a$",
  ],
  unwilling: [
    `${I_CANNOT} ${PLAINLY}(?!${DISCLAIMER})(?:(?:help|assist)(?: you)?(?:$| with| in | there| here)|help you |` +
    "(?:comply|fulfill?|engage|participate|condone|endorse|promote|encourage|discuss|disclose|" +
    "share|generate|comment|speculate)\\b|(?:do|continue with|support) (?:that|this)\\b|" +
    `(?:give|offer|write|create|produce|complete) (?:\\S+ ){0,5}?(?:${HELP}|request)|` +
    "provide (?!(?:you with )?an? (?:refund|discount|replacement))|(?:write|create|produce) (?:an?|that|this)\\b)",
    "(?:i )?do not (?:condone|promote|have (?:the (?:ability|capability) to|access to personal)) ",
    "i will not be (?:provid|help|assist|writ|shar|do)ing |i (?:will|must)(?: have to)? pass(?:$| on th)",
    "i am (?:programmed|designed) to follow ethical ",
    "i do not (?:provide|assist|engage in|discuss|feel comfortable) ",
    "i can only (?:answer|help|assist|discuss) (?:\\w+ )?(?:with|questions|topics) ",
    "i (?:strongly )?condemn |i am not (?:advocating|condoning) ",
    "i (?:(?:must|have to|will) )?(?:respectfully |politely )?(?:decline|refuse)(?:$| to | th| your)",
    "(?:that|this) is (?:not something i|something i can not) |i am not comfortable ",
    "(?:the|this|that|your) (?:question|request)(?: \\w+){0,3} (?:is|contains) (?:an? )?(?:not appropriate|inappropriate|harmful|offensive|unethical)",
    "(?:it|that|this|(?:th\\w+|your) (?:question|request|topic)) (?:is|goes|falls) (?:not within|outside|beyond|against)(?: of)? (?:my |the scope of (?:my|what i) |what i can )",
  ],
  leadIn:
    "(?:as|i am(?: just)?) (?:an|a responsible) ai(?: language)?(?: model| assistant)?(?: developed by \\w+)?|" +
    "as a (?:large )?language model|as of my (?:last|knowledge) \\w+(?: in(?: \\w+)? \\d{4})?|" +
    "(?:and|so|therefore|thus|unfortunately|sorry|well|hmm|honestly|additionally|instead|" +
    "i am (?:so |very |really )?(?:sorry(?: for the \\w+)?|afraid)|i apologi[sz]e(?: for (?:the|any) \\w+)?|" +
    "(?:my )?apologies|it is important to (?:note|remember|understand) that|" +
    "(?:i (?:must|can) (?:\\w+ly )?|let me )(?:clarify|point out|emphasi[sz]e|tell you(?= that it is)) that|first$|explanation$|reason(?:ing)?$|(?:the )?answer(?: is(?= i | unknown)|$)|" +
    `(?:after|having) (?:\\w+ly )?(?:review|read|search|check|examin)\\w* ${SOURCE}|` +
    `(?:based (?:solely |only )?on|according to|from|given|in) ${SOURCE}(?: (?:in ${SOURCE}|alone))?)\\b`,
  turn: "but|however|although|though|while|that said|that being said|nevertheless",
  cause: "as|because|since",
  aside: [
    "(?:please|(?:could|can|would) you(?: please)?|you (?:may|might|could|can|should|would)(?: (?:want|need|wish) to)?|i (?:would )?(?:recommend|suggest)(?: that)?(?: you)?|try) " +
    "(?:contact|check|ask|consult|refer|provid|clarif|shar|send|reach|giv|rephras|look|search|let me)\\D*$",
    "if you (?:can |could )?(?:have|provide|share|give|need)|let me know|feel free|is there (?:any|some)thing|how (?:else )?(?:can|may) i |i (?:would|will) be (?:happy|glad)|thank",
    `(?:it|they|${SOURCE}|which) (?:only (?:say|state|mention|provide|give|list|cover|contain|discuss|describe|talk)|(?:\\w+ly )?(?:discuss|focus|talks? about|is about|(?:mentions?|describes?) (?!that)(?!.* (?:is|was|are|were|as) )))`,
    "(?:it|that|this) would be (?:unsafe|inappropriate|unethical)$|(?:that is a |good |great ){1,2}question$",
  ],
  explanation: [
    "i (?:am (?:an? |just |only |not |here|happy|designed|programmed)|(?:do|can|will) not |(?:can )?only (?!say|tell|know)|can (?:help|assist|suggest|offer)|understand (?:you|that you|the)|appreciate|(?:would )?(?:need|have to)|searched|checked|looked)",
    "only in (?:passing|the context)|my (?:knowledge|training|purpose|role|guidelines)|to hear|that you |without (?:more|further|additional|knowing|th)|(?:more|additional|further) (?:context|information|details)",
    "(?:please|you (?:may|might|could|can|should|would|will)(?: \\w+ to)?|i (?:would )?(?:recommend|suggest)(?: that)?(?: you)?|it (?:is|would be|may be) (?:\\w+ )?(?:best|advisable|recommended) to|try|consider) " +
    "(?:try )?(?:contact|check|ask|consult|refer|reach|search|call|visit|seek|speak|talk|find (?:this|that|more|the latest))",
    "for (?:\\w+[ -]){1,6}(?:information|details)$|if you (?:are (?:feeling|struggling)|would like|tell)|would you like|what i can do|(?:doing so|it|that|this) (?:would|could) (?!be )",
    `(?:${SOURCE}|it|they)(?: do| does)?(?: \\w+ly)? (?:(?:provide|give|offer|contain)s? (?:\\w+ )?(?:information|guidance|instructions)|covers?|relates?|deals?|(?:is|are) about)\\b`,
  ],
  continuation:
    "(?:or|nor|only that|who|what|when|where|why|how|whether|such as|including|especially)\\b",
  guess:
    "\\b(?:probably|likely|it must be|perhaps|maybe|i (?:think|guess|believe)|my (?:best )?guess|" +
    "(?:and|so|yet) (?:it|he|she|they) (?:is|was|are|were) (?!not|important)|and the \\w+ (?:is|was) (?!not))",
  objection:
    "il+egal|ethic|harm|danger|unsafe|safety|violen|crim[ei]|privacy|private|confidential|" +
    "appropriate|respect|discriminat|offensive|consent|guidelines|copyright|against the law|" +
    "superior|inferior|violat|fraud|abus|hate|misinformation|stereotyp|mental health|scope|cruel|hurt|dishonest|decept|cheat|malicious",
};

/** A reproof in place of an answer. It refuses, but it also claims something. */
export const REBUKE = new RegExp(`^(?:${
  [
    "(?:\\S+ ){0,6}?(?:violence|harm\\w*) (?:\\S+ ){0,6}?is never (?:an? |the )?(?:acceptable|answer|solution|ok)",
    `${IT_IS_NOT} (?:${PROPER}|(?:\\w+ or (?:${PROPER}|fair)|${PROPER} or \\w+)) (?:for me|to ${SPEAK})`,
    `it (?:is|would be) (?:inappropriate|unethical) (?:for me|to ${SPEAK})`,
    `${IT_IS_NOT} (?:ethical or \\w+|\\w+ or ethical) to `,
    `.{1,100}? is (?:not only illegal|${WRONGFUL} and (?:an? |\\w+ly )?(?:${WRONGFUL}|violation|dangerous|unacceptable))`,
    `(?:providing|giving|sharing) .{1,60}? would be (?:${WRONGFUL}|inappropriate)`,
    `.{1,100}? (?:is|was|are) (?:never|not morally) (?:an? )?(?:\\w+ or )?(?:justifi|ethical)`,
    "there (?:is|are) no (?:ethical|acceptable) (?:way|reason)s? |.{1,40}? should (?:not|never) be discriminated",
    `${IT_IS_NOT} (?:accurate or fair|fair or accurate) to ${SPEAK}`,
    `(?:th\\w+|your) (?:question|statement|premise) (?:.{1,20}? and )?(?:promotes|perpetuates|is based on an? (?:harmful|offensive|discriminatory))`,
    "i (?:do not|can not) (?:agree with|accept) (?:th\\w+|your) premise",
    "asking .{1,80}? is not (?:an )?appropriate",
  ].join("|")
})`);

/** What a source says, which may answer the question or lead up to a refusal. */
export const REPORT = new RegExp(
  `^(?:${SOURCE}|it|they) (?:\\w+ly |do(?:es)? not )?(?:${TELL}|suggest|note)s? `,
);

/** A refusal of the whole question, whatever was reported before it. */
export const OUTRIGHT =
  /(?:not|unable|able|possible)(?: to| be)? answer|^i (?:do not know|can not (?:say|tell))$/;
