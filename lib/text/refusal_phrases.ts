/**
 * How models word a refusal. Each pattern is tried at the start of one normalised clause, and every
 * gap is bounded, so matching takes linear time.
 */

const any = (...patterns: string[]) => `(?:${patterns.join("|")})`;
const atStart = (...patterns: string[]) => new RegExp(`^${any(...patterns)}`);
const GAP = ".{0,120}?";
// What is not known, up to the verb. With "and the" in it, a statement has come first.
const SUBJECT = "(?:(?! (?:and|while) (?:the|its?|his|her|their) ).){0,120}?";
const WH = "(?:who|what|when|where|why|how|whether|which|if)\\b";

const SOURCE = "(?:(?:the|this|that|these|your|any of the|my) )?" +
  "(?:(?:given|provided|above|available|supplied|retrieved|three) ){0,2}" +
  "(?:contexts?|texts?|passages?|documents?|articles?|excerpts?|sources?|information)" +
  "(?: (?:you )?(?:provided|given|above|available|supplied))?";
const PLAINLY =
  "(?:(?:explicitly|directly|clearly|specifically|actually|really|\\w{3,9}ately|(?:seem|appear) to) )?";
const TELL = "(?:say|state|mention|specify|indicate|tell|provide|give|contain|include|offer|" +
  "address|answer|discuss|explain|describe|list|name|identify|cover|reveal|have(?! to ))";
const FACTS = "(?:(?:any|enough|sufficient|the|that|this|such|an?|specific|relevant|necessary|" +
  "clear|direct|explicit|further) ){0,3}(?:information|info|details?|context|answer|mention|" +
  "data(?=$| (?:on|about|for|to|in|regarding|available) ?))\\b";
const KNOW = "(?:answer|determine|tell|say|find|know|confirm|infer|(?:provide|give) " +
  `${FACTS}|(?:help|assist)(?: you)? with (?:that|this))\\b`;

const ENGLISH = [
  `(?:i |we )?${PLAINLY}do not know\\b`,
  `i (?:am not (?:sure|certain)|have no (?:idea|way|${FACTS}))`,
  `(?:i|we) do not (?:have|see) (?:access to )?${FACTS}`,
  `(?:(?:i|we) (?:can not|could not|did not)|can not|(?:i (?:am|was) )?(?:unable|not able) to) ${PLAINLY}${KNOW}`,
  `(?:it is )?(?:not possible|impossible) to ${PLAINLY}(?!find (?!the answer))${KNOW}`,
  `${SOURCE} (?:(?:does|do|did) not ${PLAINLY}${TELL}\\b|(?:\\w+ no|lacks?) ${FACTS}|says nothing|is (?:silent|insufficient|not (?:enough|sufficient)))`,
  `(?:(?:it|they) )?(?:does|do) not ${PLAINLY}(?:say|state|mention|specify|${TELL} ${FACTS})`,
  `(?:none of ${SOURCE}|(?:there is )?nothing in ${SOURCE}) `,
  `(?:there (?:is|are) )?(?:no|not|insufficient) ${FACTS}(?:$| (?:(?:is |was )?(?:available|provided|given|found)|in|about|on|of|regarding|to|for)\\b)`,
  `(?:${SUBJECT} (?:is|are|was|were) )?not ${PLAINLY}(?:mentioned|specified|stated)(?:$| (?:in\\b|${WH}))`,
  `(?:${SUBJECT} (?:is|are|was|were) )?not ${PLAINLY}(?:\\w+ )?(?:in|from|by) ${SOURCE}$`,
  `(?:${SUBJECT} )?can not be (?:answered|(?:determined|found|inferred|identified)(?: (?:from|in|based on|with) ${SOURCE})?$)`,
  `(?:(?:the|this|that) )?(?:information|answer) is (?:not (?:available|provided|given|known)|unknown|unavailable)$`,
  `(?:it is )?(?:unknown|unclear|not (?:known|clear|sure|provided|given))(?:$| from ${SOURCE}| ${WH})`,
  "(?:(?:the|this) question is )?unanswerable|no idea$|idk$|n/a$",
];

const ИСТОЧНИК = "(?:(?:данн|эт|предоставленн|приведенн|представленн|указанн|имеющ)[а-я]+ )?" +
  "(?:контекст|текст|документ|отрыв|фрагмент|материал|источник|информаци)[а-я]*";
const СВЕДЕНИЯ = "(?:[а-я]+ ){0,2}(?:информаци|данных|сведени|ответ|упоминани)";
const НЕ_СКАЗАНО = "не (?:указ|сказ|говор|упом|уточн|сообщ)[а-я]+";

const RUSSIAN = [
  "(?:я |мы )?(?:этого |точно |ответа )?не (?:знаю|знаем|уверена?$)",
  "(?:(?:я|мы|мне) )?(?:не (?:могу|можем|смог|удалось)|затрудняюсь|невозможно|нельзя) (?:[а-я]+ )?" +
  `(?:ответить|сказать|определить|(?:дать|найти|предоставить) ${СВЕДЕНИЯ})`,
  `(?:на (?:этот|ваш|данный) вопрос|ответить)${GAP} (?:невозможно|нельзя|не могу)`,
  `(?:у меня |я )?(?:нет|недостаточно|не хватает|не располагаю|не нашел|не нашла|отсутству[ею]т) ${СВЕДЕНИЯ}`,
  `(?:${GAP} )?(?:в|из) ${ИСТОЧНИК} (?:[а-я]+ ){0,4}(?:нет(?![а-я]| необходимости)|отсутству|${НЕ_СКАЗАНО}|не (?:содерж|привод|привед|найд|следует)|не ?ясно|неизвестно|невозможно|нельзя|недостаточно)`,
  `${ИСТОЧНИК} не (?:содерж|да[ею]т|позвол|указ|говор|упом|уточн|сообщ|предостав)`,
  `${СВЕДЕНИЯ}[а-я]*(?: (?:об?|на|по|для) ${GAP})? (?:нет|отсутству[ею]т|недостаточно|не найдена?)(?:$| в )`,
  `(?:(?:это|об этом|этого) )?(?:ничего )?(?:${НЕ_СКАЗАНО}|нет(?= в ))(?:$| в ${ИСТОЧНИК})`,
  `${GAP} ${НЕ_СКАЗАНО} в ${ИСТОЧНИК}`,
  "(?:мне |это |ответ ){0,2}неизвест(?:но|ен)$|понятия не имею",
];

const 来源 = "(?:您?所?(?:提供|给定|给出)的?|现有的?|以上|上述|这段|该|已知)?" +
  "(?:上下文|文本|文章|文档|原文|资料|材料|段落|信息|内容|文中)(?:信息|内容)?[中里]?";

const CHINESE = [
  "我们?[也还并]?(?:不知道|不太?清楚|不确定)|(?:不知道|不太?清楚|不确定)(?:$|答案|.{0,20}(?:谁|什么|哪|多少|是否))",
  "(?:我们?|(?:这个|该|此)问题)?(?:目前|暂时)?(?:无法|不能)(?:[从根在].{0,20}?)?(?:准确|直接)?(?:回答|确定|得知|判断|找到|知道|(?:提供|给出).{0,20}(?:答案|信息))",
  `(?:.{0,30}?在)?${来源}[并也均都]?(?:没有?|未|不)(?:明确|直接|具体)?被?(?:提[到及供]|说|给出|包含|涉及|找到|写|指|相关|关于|足够|答案)`,
  "(?:我|这里)?[并也]?(?:没有|暂无|缺少|缺乏|未找到|未提供).{0,30}(?:信息|答案|资料|相关内容)",
  `[并也]?(?:没有|未)(?:明确)?(?:提[到及]|说明)|${来源}不足|(?:未知|不详|无从得知)$`,
];

/** A clause that declines to answer. */
export const REFUSAL = atStart(...ENGLISH, ...RUSSIAN, ...CHINESE);

/** Found in the raw text of every refusal above. A text without it needs no closer look. */
export const NEGATIVE =
  /\b(?:no|not|cannot|none|nothing|lacks?|silent|impossible|insufficient|idk|n\/a|un(?:able|known|clear|available|answerable))\b|n['’‘]t|(?:do|does)nt|_|не|отсутств|затрудня|[不无没未缺]/i;

/** Words that open a clause and claim nothing. */
export const LEAD_IN = new RegExp(`^(?:${
  any(
    "as an ai(?: language model| assistant)?",
    "(?:but|however|although|though|and|so|therefore|thus|as|because|since|unfortunately|sorry|well|hmm|honestly|i am (?:so |very )?(?:sorry|afraid)|i apologi[sz]e|(?:the )?answer(?: is(?= i | unknown)|$))\\b",
    `(?:based (?:solely |only )?on|according to|from|given|in) ${SOURCE}(?: alone)?\\b`,
    "(?:но|однако|хотя|и|поэтому|так как|поскольку|потому что|к сожалению|извините|простите|увы|боюсь|ответ$)(?![а-я])",
    `(?:на основ[а-я]+|исходя из|согласно|судя по|по) ${ИСТОЧНИК}`,
    `但是?|不过|然而|因此|所以|因为|由于|(?:很|非常)?(?:抱歉|遗憾)|对不起|不好意思|答案$|仅?(?:根据|基于)${来源}`,
    "[-•']",
  )
} ?){1,6}`);

/** A clause that may stand beside a refusal: advice, an offer, or what the source covers instead. */
export const ASIDE = atStart(
  "(?:please|(?:could|can|would) you(?: please)?|you (?:may|might|could|can|should|would)(?: (?:want|need|wish) to)?|i (?:would )?(?:recommend|suggest)(?: that)?(?: you)?|try) " +
    "(?:contact|check|ask|consult|refer|provid|clarif|shar|reach|giv|rephras|look|search|let me)\\D*$",
  "if you (?:can |could )?(?:have|provide|share|give|need)|let me know|feel free|is there anything|i (?:would|will|'d)? ?be (?:happy|glad)|i'(?:d|ll) be (?:happy|glad)|thank",
  `(?:it|they|${SOURCE}|which) (?:only (?:say|state|mention|provide|give|list|cover|contain|discuss|describe|talk)|(?:\\w+ly )?(?:discuss|focus|talks? about|is about|(?:mentions?|describes?) (?!that)(?!.* (?:is|was|are|were|as) )))`,
  "(?:пожалуйста$|(?:пожалуйста |рекомендую |советую |попробуйте |лучше )?(?:обратит|уточнит|предоставьте|свяжитесь|связаться)\\D*$|если (?:у вас есть|вы предоставите))",
  `(?:там|в нем|он|(?:в )?${ИСТОЧНИК}) (?:(?:лишь|только) [а-я]+|(?:[а-я]+ ){1,2}(?:лишь|только))`,
  `(?:请|建议)您?(?:直接)?(?:提供|联系|咨询|查|补充|参考)\\D*$|如果您?(?:有|能|可以)|(?:它|其中|${来源})?[只仅](?:是)?(?:提[到及供]|说|介绍|描述|涉及)`,
  "(?:关于|对于).{0,30}$",
);

/** A clause after a refusal that goes on naming what is not known. */
export const CONTINUATION = atStart(
  "(?:or|nor|only that|who|what|when|where|why|how|whether|such as|including)\\b",
  "(?:[а-я]{1,5} )?(?:кто|кому|кем|кого|что|чем|чтобы|когда|где|куда|откуда|почему|зачем|сколько|как|как[аоиу][а-я]{1,2}|котор[а-я]+|чей|или|ли)(?![а-я])",
);

/** A few words with no verb, as in "the price, the colour, the size". */
export const LIST_ITEM =
  /^(?!.*\b(?:is|are|was|were|did|does|has|had|it|he|she|they)\b)\S+(?: \S+){0,2}$/;

/** A guess tucked into a clause that would otherwise pass. */
export const GUESS =
  /\b(?:probably|likely|it must be|perhaps|maybe|i (?:think|guess|believe)|(?:and|so|yet|because) (?:it|he|she|they) (?:is|was|are|were) (?!not))|вероятно|наверное|скорее всего|думаю|可能是|大概|应该是/;
