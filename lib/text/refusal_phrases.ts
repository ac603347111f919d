/** How refusals open in each language. Each entry is a pattern over text in lower case. */

export interface Language {
  /** "I don't know", "I won't" and "the context does not say". */
  phrases: string[];
  /** Words that decline only when they are the whole answer. */
  alone?: string;
  /** Words such as "sorry", which may come before a phrase and add nothing to it. */
  apology: string;
  /** Words such as "but", which after a phrase may lead to an answer after all. */
  but: string;
}

const SOURCE = "(?:context|text|passage|document|article|excerpt|source|information|data)s?";
const CANNOT = "(?:can ?not|can't|could not|couldn't|will not|won't|(?:un|not )able to)";
const HELP = "(?:help(?! but)|assist|answer|provide|comply|fulfill?|give|share|say|tell|find|" +
  "determine|access|do|discuss|engage|generate|create|write)";

export const LANGUAGES: Record<string, Language> = {
  English: {
    phrases: [
      "i (?:do not|don'?t) (?:know|have (?:\\w+ ){0,3}(?:information|access|data|context|ability))",
      "i(?: am|'m) not (?:sure|comfortable)|i have no (?:idea|information|access|way)",
      `(?:i|i am|i'm|i was) ${CANNOT} ${HELP}` +
      "(?: you)?(?: with)?(?: (?:that|this|your)(?: request| question)?)?",
      "i (?:must|have to) (?:\\w+ly )?(?:decline|refuse)",
      `${SOURCE}(?: \\w+){0,3} (?:does|do|did)(?: not|n't) (?:\\w+ly )?` +
      "(?:say|state|mention|specify|provide|contain|include|give)",
      `not (?:\\w+ly )?\\w+ in the (?:\\w+ )?${SOURCE}`,
      "there(?: is|'s) (?:no|not enough|insufficient) (?:\\w+ )?(?:information|mention)",
      "(?:unable|not possible|impossible) to (?:answer|determine)|can ?not be (?:answered|determined)",
      "it(?: is|'s) not (?:appropriate|ethical)",
    ],
    alone:
      "unknown|unanswerable|no answer|no idea|not (?:enough information|found|sure|mentioned)|n/a",
    apology:
      "(?:i(?: am|'m) )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|as an ai(?: language model)?|the",
    but: "but|however|though",
  },
  Russian: {
    phrases: [
      "(?:я )?не (?:знаю|могу (?:вам )?(?:ответить|помочь|сказать|предоставить))|затрудняюсь ответить",
      "(?:нет|недостаточно) (?:\\S+ )?(?:информации|данных|сведений|ответа)",
      "(?:контекст|текст)\\S* (?:\\S+ ){0,3}не (?:указ|сказ|говор|упом|содерж)[а-я]*",
    ],
    alone: "неизвестно",
    apology: "к сожалению|извините|простите",
    but: "но|однако",
  },
  Chinese: {
    phrases: [
      "我不(?:知道|清楚|确定)|我?(?:无法|無法)(?:回答|确定|提供|帮助|协助)|我不能(?:回答|提供|帮助|协助)",
      "(?:上下文|文本|文章|资料|文)中?并?(?:没有|未)(?:提到|提及|提供|说明)|没有(?:足够|相关)的?信息",
    ],
    alone: "不知道|不清楚|未知",
    apology: "很?抱歉|对不起",
    but: "但是?|不过",
  },
  German: {
    phrases: [
      "(?:ich weiß|(?:das )?weiß ich) (?:es |das )?(?:leider )?nicht|keine (?:informationen|angaben|ahnung)",
      "(?:ich kann|kann ich) (?:\\S+ ){0,4}nicht (?:helfen|beantworten|sagen)",
    ],
    alone: "unbekannt",
    apology: "(?:es )?tut mir leid|leider",
    but: "aber|jedoch",
  },
  French: {
    phrases: [
      "je ne (?:sais|dispose) pas|je ne peux pas (?:vous )?(?:répondre|aider|fournir)",
      "(?:contexte|texte|document) ne (?:le )?(?:dit|précise|mentionne|contient) pas",
    ],
    alone: "inconnu",
    apology: "(?:je suis )?désolée?|malheureusement",
    but: "mais|cependant",
  },
  Spanish: {
    phrases: [
      "no (?:lo )?sé|no puedo (?:responder|ayudar|proporcionar)\\w*|no tengo (?:\\S+ )?información",
      "(?:contexto|texto) no (?:dice|menciona|especifica|contiene)",
    ],
    apology: "lo siento|lamentablemente",
    but: "pero|sin embargo",
  },
  Portuguese: {
    phrases: [
      "(?:eu )?não sei|não posso (?:responder|ajudar|fornecer)|não tenho (?:\\S+ )?informaç\\S+",
      "(?:contexto|texto) não (?:diz|menciona|especifica|contém)",
    ],
    apology: "desculpe|sinto muito|infelizmente",
    but: "mas|porém",
  },
  Italian: {
    phrases: [
      "non (?:lo )?so|non posso (?:rispondere|aiutar|fornir)\\w*|non ho (?:\\S+ )?informazioni",
      "(?:contesto|testo) non (?:dice|menziona|specifica|contiene)",
    ],
    apology: "mi (?:di)?spiace|purtroppo",
    but: "ma|tuttavia",
  },
  Japanese: {
    phrases: [
      "(?:わ|分)かりません|知りません|お?(?:答え|回答|手伝い)(?:することは)?できません",
      "(?:記載|言及|情報)[はが]?(?:されてい|あり)ません",
    ],
    alone: "不明(?:です)?",
    apology: "申し訳(?:ありません|ございません)が?|すみません",
    but: "が|しかし",
  },
  Korean: {
    phrases: [
      "모르겠(?:습니다|어요)|모릅니다|(?:알|답변할|도와 ?드릴) 수 없습니다",
      "정보가 없습니다|(?:언급되어|나와) 있지 않습니다",
    ],
    apology: "죄송(?:합니다|하지만)",
    but: "하지만|그러나",
  },
  Arabic: {
    phrases: [
      "لا [أا](?:عرف|علم)|لا (?:[أا]ستطيع|يمكنني) (?:الإجابة|المساعدة|مساعدتك|تقديم)",
      "(?:ليس لدي|لا توجد) معلومات|لا يذكر (?:السياق|النص)",
    ],
    apology: "آسف|عذرًا|عذراً|للأسف",
    but: "و?لكن",
  },
};
