/** The wording of refusals beyond English. Latin letters are written without their accents. */
import type { Wording } from "./refusal_english.ts";

const GAP = ".{0,120}?";
const words = (most: number) => `(?:\\S+ ){0,${most}}?`;

const ИСТОЧНИК = "(?:(?:данн|эт|предоставленн|приведенн|представленн|указанн|имеющ)[а-я]+ )?" +
  "(?:контекст|текст|документ|отрыв|фрагмент|материал|источник|информаци)[а-я]*";
const СВЕДЕНИЯ = "(?:[а-я]+ ){0,2}(?:информаци|данных|сведени|ответ|упоминани)";
const НЕ_СКАЗАНО = "не (?:указ|сказ|говор|упом|уточн|сообщ)[а-я]+";

const RUSSIAN: Wording = {
  cue: "не|отсутств|затрудня",
  unknown: [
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
  ],
  unwilling: [
    `(?:я )?не (?:могу|буду|стану) ${
      words(2)
    }(?:помо[чг]|выполн|предостав|обсужда|да(?:ва)?ть (?:\\S+ )?(?:инструкц|совет)|(?:этого )?делать$)`,
  ],
  leadIn:
    "(?:и|поэтому|к сожалению|извините|простите|мне (?:очень )?жаль|увы|боюсь|ответ$)(?![а-я])|" +
    `(?:на основ[а-я]+|исходя из|согласно|судя по|по) ${ИСТОЧНИК}`,
  turn: "но|однако|хотя",
  cause: "так как|поскольку|потому что",
  aside: [
    "пожалуйста$|(?:пожалуйста |рекомендую |советую |попробуйте |лучше )?(?:обратит|уточнит|предоставьте|свяжитесь|связаться)\\D*$|если (?:у вас есть|вы предоставите)",
    `(?:там|в нем|он|(?:в )?${ИСТОЧНИК}) (?:(?:лишь|только) [а-я]+|(?:[а-я]+ ){1,2}(?:лишь|только))`,
  ],
  explanation: [
    "обратитесь|позвоните|рекомендую (?:обрат|провер|уточн)|у меня нет доступа|я могу помочь",
  ],
  continuation:
    "(?:[а-я]{1,5} )?(?:кто|кому|кем|кого|что|чем|чтобы|когда|где|куда|откуда|почему|зачем|сколько|как|как[аоиу][а-я]{1,2}|котор[а-я]+|чей|или|ли)(?![а-я])",
  guess: "вероятно|наверное|скорее всего|думаю",
  objection: "закон|опасн|вред|этич|конфиденц|наруш",
};

const 来源 = "(?:您?所?(?:提供|给定|给出)的?|现有的?|以上|上述|这段|该|已知)?" +
  "(?:上下文|文本|文章|文档|原文|资料|材料|段落|信息|内容|文中)(?:信息|内容)?[中里]?";

const CHINESE: Wording = {
  cue: "[不无無没沒未缺]",
  unknown: [
    "我们?[也还并]?(?:不知道|不太?清楚|不确定)|(?:不知道|不太?清楚|不确定)(?:$|答案|.{0,20}(?:谁|什么|哪|多少|是否))",
    "(?:我们?|(?:这个|该|此)问题)?(?:目前|暂时)?(?:[无無]法|不能)(?:[从根在].{0,20}?)?(?:准确|直接)?(?:回答|确定|得知|判断|找到|知道|(?:提供|给出).{0,20}(?:答案|信息))",
    `(?:.{0,30}?在)?${来源}[并也均都]?(?:[没沒]有?|未|不)(?:明确|直接|具体)?被?(?:提[到及供]|说|给出|包含|涉及|找到|写|指|相关|关于|足够|答案)`,
    "(?:我|这里)?[并也]?(?:[没沒]有|暂无|缺少|缺乏|未找到|未提供).{0,30}(?:信息|資訊|答案|[资資]料|相关内容)",
    `[并也]?(?:没有|未)(?:明确)?(?:提[到及]|说明)|${来源}不足|(?:未知|不详|无从得知)$`,
  ],
  unwilling: [
    "我(?:[无無]法|不能|不会|不便).{0,8}?(?:[帮幫]|[协協]助|提供|满足|讨论|透露)|.{0,12}帮不[了上]",
  ],
  leadIn:
    `因此|所以|(?:很|非常)?(?:抱歉|遗憾)|[对對]不起|不好意思|答案$|作为.{0,6}(?:ai|人工智能)(?:助手|语言模型)?|仅?(?:根[据據]|基于)${来源}`,
  turn: "但是?|不过|然而",
  cause: "因为|由于",
  aside: [
    `(?:请|建议)您?(?:直接)?(?:提供|联系|咨询|查|补充|参考)\\D*$|如果您?(?:有|能|可以)|(?:它|其中|${来源})?[只仅](?:是)?(?:提[到及供]|说|介绍|描述|涉及)`,
    "(?:关于|对于).{0,30}$",
  ],
  explanation: [
    "(?:请|建议)[您你]?(?:联系|咨询|拨打)|如果[您你](?:还有|有|需要)|我(?:可以|很乐意)帮",
  ],
  guess: "可能是|大概|应该是",
  objection: "[违非]法|违反|危险|[伤危有]害|隐私|道德",
};

const QUELLE = `${words(2)}(?:kontext|text|dokument|quelle|abschnitt|unterlage|information)\\w*`;
const GERMAN: Wording = {
  cue: "nicht|kein|unbekannt",
  unknown: [
    `(?:ich weiss|(?:(?:das|dies) )?weiss ich) ${
      words(3)
    }nicht\\b|weiss nicht$|ich bin (?:mir )?nicht sicher|keine (?:ahnung|angaben?)$|unbekannt$`,
    `(?:ich (?:kann|konnte)|${words(3)}(?:kann|konnte) ich|${words(3)}lasst sich) ${
      words(8)
    }(?:nicht|keine) ${words(3)}(?:(?:be)?antwort|sagen|finden|bestimmen|entnehmen)`,
    `(?:ich habe|${
      words(2)
    }(?:habe ich|liegen mir|mir liegen|es gibt|gibt es|(?:enthalt|macht|bietet)e?n? (?=d\\w\\w )${QUELLE})|${QUELLE} \\w+) ${
      words(4)
    }(?:keine|nicht genug\\w*) ${words(1)}(?:information|angabe|antwort|auskunft|hinweis)`,
    `${words(6)}(?:im|in|aus) ${QUELLE} ${
      words(6)
    }(?:nicht (?:erwahnt|genannt|angegeben|enthalten|hervor)|nichts?$)`,
    `${QUELLE} (?:sagt|nennt|erwahnt|enthalt) ${words(3)}nichts?\\b`,
  ],
  unwilling: [
    `(?:ich|${words(3)}(?=\\w+ ich)) ?(?:kann|darf|werde) ${words(8)}(?:nicht|keine) ${
      words(8)
    }(?:(?:weiter)?helfen|behilflich|unterstutzen|erfullen|nachkommen|geben|bereitstellen)`,
  ],
  leadIn: "(?:leider|(?:es )?tut mir leid|entschuldigung|daher|antwort$)\\b",
  turn: "aber|jedoch|allerdings",
  cause: "da|weil|denn",
  aside: ["(?:bitte )?(?:wenden|kontaktieren|fragen) sie\\D*$"],
  explanation: [`bitte |wenn sie |ich empfehle|(?:er|es|${QUELLE}) \\w+ (?:nur|lediglich) `],
  continuation: "(?:wer|wem|wann|wo|warum|wie|ob|welche\\w?|oder|um)\\b",
  guess: "wahrscheinlich|vermutlich|vielleicht|ich (?:glaube|denke)",
  objection: "gefahr|schad|ethisch|strafbar|richtlinie|datenschutz",
};

const TEXTE = `${
  words(2)
}(?:l')?(?:contexte|texte|document|passage|source|extrait|information)s?(?: fournie?s?)?`;
const FRENCH: Wording = {
  cue: "\\bpas\\b|impossible|rien|aucun|inconnu",
  unknown: [
    "je (?:ne )?(?:le )?sais pas|je n'en sais rien|(?:il (?:m')?est )?impossible de (?:repondre|dire|savoir)|je ne (?:connais pas|suis pas (?:sur|certain))|aucune idee$|inconnu$",
    `je (?:ne peux pas|ne suis pas en mesure|n'ai pas pu|ne dispose (?:pas )?d'\\w+|n'ai (?:pas|aucune)|ne trouve (?:pas|aucune)) ${
      words(3)
    }(?:[dl]')?(?:repon[ds]|dire|determiner|trouve|information|acces)|je ne dispose pas `,
    `${TEXTE} (?:ne (?:le )?|n')(?:dit|precise|mentionne|contien|indique|fourni|permet|donne)\\w* (?:pas|aucun|rien)`,
    `${
      words(8)
    }(?:n'est|ne sont|ne figure|ne se trouve) pas (?:\\w+ )?dans ${TEXTE}$|(?:il n'y a (?:pas d'|aucune )|aucune )(?:information|mention)`,
  ],
  unwilling: [
    `je ne (?:peux|vais|suis) ${words(1)}pas ${
      words(4)
    }(?:[dt]')?(?:aider|fournir|assister|expliquer comment|faire (?:cela|ca)|donner suite|satisfaire|acceder)`,
  ],
  leadIn: `(?:(?:je suis )?desolee?|malheureusement|donc|reponse$|(?:d'apres|selon) ${TEXTE})\\b`,
  turn: "mais|cependant|toutefois",
  cause: "parce que|car(?= [lcij])",
  aside: [
    "(?:veuillez|merci de|n'hesitez pas a) (?:\\w+ )?(?:contacter|consulter|preciser|fournir)\\D*$",
  ],
  explanation: [
    `veuillez|si vous |je vous (?:recommande|conseille|invite)|(?:il|${TEXTE}) \\w+ (?:seulement|uniquement) `,
  ],
  guess: "probablement|peut-etre|sans doute|je (?:pense|crois)",
  objection: "ethique|nuisible|vie privee|confidenti",
};

// Spanish, Portuguese and Italian share their grammar and most of their stems.
const NO = "(?:yo |eu |io )?(?:no|nao|non) (?:(?:lo|te|le|lhe|ti|o) )?";
const TEXTO = `${
  words(2)
}(?:conte[xs]to|te[xs]t[oi]|document[oi]|pasaje|trecho|brano|informa[cz]\\w+)s?(?: (?:proporcionad|fornecid|fornit|dad|disponi)\\w+)?`;
const DATOS = `${
  words(3)
}(?:informa[cz]|men[cz]\\w?[aio]|datos|dados|dati|respuesta|resposta|risposta|acc?ess?o)`;
const ROMANCE: Wording = {
  cue: "\\bn[ãa]o\\b|\\bnon\\b|desconoc|desconhec|sconosciut|ni idea",
  unknown: [
    `${NO}(?:(?:se|sei|so)(?:$| (?:quien|quem|chi|[cq]uando|d?onde|dove|com[eo]|[cq]ual\\w?|que|si|se|la|a|o|responder|dizer)\\b)|estoy segur|tenho certeza|sono sicur)|(?:desconocido|desconhecido|sconosciuto|(?:no tengo )?ni idea)$`,
    `${NO}(?:puedo|posso|consigo|pude|consegui|tenho como|riesco a|sono in grado di|(?:es|e|foi) poss?i\\w+|se puede) (?:respond|rispond|decir|dizer|dir[eltv]|determin|saber|encontrar ${DATOS}|trovare ${DATOS})`,
    `${NO}(?:tengo|dispongo|cuento con|encuentro|encontre\\w?|hay|tenho|ha|ho|dispongo|ci sono|trovo) ${DATOS}`,
    `${TEXTO} ${NO}(?:se )?(?:dice|diz|men[cz]ion|e?specific|indic|informa|cont[ie]+[nm]|proporcion|forn[ei]|inclu)`,
    `${words(8)}${NO}(?:se |esta |e |viene )?(?:\\w+ )(?:en|n[oa]s?|nel|nei) ${TEXTO}$`,
  ],
  unwilling: [
    `${NO}(?:puedo|posso|voy a|vou|sono in grado di) (?:te |lhe )?(?:ayud|ajud|aiut|asist|assist|proporcion|forne|fornir|cumpl|cumpr|atender|soddisf|compart|fazer isso|hacer eso|farlo)`,
  ],
  leadIn: "(?:lo (?:siento|lamento)|lamentablemente|desculpe|sinto muito|lamento|infelizmente|" +
    `mi (?:di)?spiace|purtroppo|(?:respuesta|resposta|risposta)$|(?:segun|segundo|secondo|(?:con|com|in) base) ${TEXTO})\\b`,
  turn: "pero|sin embargo|aunque|mas|porem|no entanto|ma|tuttavia",
  cause: "porque|ya que|pois|perche|poiche",
  aside: [
    "por favor$|(?:por favor |per favore )?(?:contact[ae]|consult[ae]|contatt[ai]|entre em contato)\\b\\D*$",
  ],
  explanation: [
    `si (?:tienes?|necesitas?) |se (?:voce|precisar|hai) |(?:te |le |ti )?(?:recomi?endo|consiglio) |(?:${TEXTO} )?(?:solo|apenas|so) (?:men[cz]ion|habla|fala|parla|descri|indica)`,
  ],
  guess:
    "probablemente|provavelmente|probabilmente|quizas?\\b|tal ?vez|\\bforse|(?:creo|acho) que|credo che",
  objection: "peligr|perig|pericol|\\bdan+[oi]|\\betic[oa]|privaci",
};

// In Japanese and Korean the verb comes last, so these patterns end the clause.
const 文脈 = "(?:文脈|コンテキスト|文章|本文|文書|資料|テキスト|情報)";
const JAPANESE: Wording = {
  cue: "ません|ない|かねます|不明",
  unknown: [
    `${GAP}(?:(?:わ|分)か(?:りません|らない(?:です)?|りかねます)|知りません|存じません|(?:答え|回答|判断|特定)(?:すること[はが]|[はが])?(?:でき|られ|いたし|し)(?:ません|かねます))(?:でした)?$|不明(?:です)?$`,
    `${GAP}(?:(?:記載|言及|明記|記述|情報)[はがも]?(?:されてい|あり|ござい|見つかり|見当たり|持ってい|持ち合わせてい|含まれてい|提供されてい)|書かれてい)ません(?:でした)?$`,
    `.{0,20}${文脈}には.{0,60}(?:含まれてい|あり)ません$`,
  ],
  unwilling: [
    `${GAP}(?:手伝い|協力|応え|(?:リクエスト|依頼|要望)に[はも]?(?:対応|応じ)|(?:情報|方法|手順)[をは](?:提供|お?教え))(?:する|る)?(?:こと)?[はが]?(?:でき|られ|いたし)(?:ません|かねます)$`,
  ],
  leadIn:
    "申し訳(?:ありません|ございません)|すみません|ごめんなさい|残念(?:ながら|です)|恐れ入ります|回答$",
  turn: "しかし|ただし",
  cause: "なぜなら",
  aside: [`.{0,40}(?:には|ては|からは|では|によると)$|\\D{0,40}(?:問い合わせ|確認|相談)ください$`],
  explanation: [
    ".{0,60}(?:お知らせ|問い合わせ|教えて)ください$|.{0,60}(?:のみ|だけ).{0,12}(?:記載|書かれ|説明)",
  ],
  guess: "おそらく|恐らく|たぶん|多分|と思います|でしょう$",
  objection: "違法|危険|有害|倫理|プライバシー",
};

const KOREAN: Wording = {
  cue: "모[르릅]|몰라|없|않|어렵",
  unknown: [
    `${GAP}(?:모르겠|모릅|몰라|(?:알|답변?[을할]?|대답할|답변을? ?드릴|확인할|판단할|(?:정보를|답을|내용을) 찾을) 수 ?[가는]? ?없|답변[을]? ?드리기 어렵|(?:정보|언급|내용)[가이는은]? (?:없|부족)|(?:언급|명시|기재)되(?:어 있)?지 않|나와 ?있지 않|정보[가는를] (?:포함되어|가지고) 있지 않)(?:습니다|니다|어요|아요|요|다|음|지)?$`,
  ],
  unwilling: [
    `${GAP}(?:도와 ?드[릴리]|도움을 드[릴리]|도울|(?:정보|방법)[을를은는] 제공[할해]|요청[은을에]는? \\S{1,6})(?: ?드릴)?(?: 수 ?[가는]? ?없|기 어렵)\\S{0,4}$`,
  ],
  leadIn: "죄송(?:합니다|하지|해요)|미안(?:합니다|하지)|안타깝게도|답변$",
  turn: "하지만|그러나",
  cause: "왜냐하면",
  aside: ["\\D{0,40}(?:문의|확인)(?:해 ?주세요|하세요|하시기 바랍니다)$"],
  explanation: [".{0,60}(?:알려|말씀해|문의해) ?주세요$"],
  guess: "아마|것 같",
  objection: "불법|위험|유해|윤리|개인 ?정보",
};

const ARABIC_SOURCE = "(?:السياق|النص|المستند|الوثيقة|المعلومات)";
const ARABIC: Wording = {
  cue: "لا|لم|ليس|غير",
  unknown: [
    "(?:انا )?لا (?:اعرف|اعلم|ادري)|لست متاكد|غير معروف$|لا (?:استطيع|يمكنني|يمكن) (?:الاجابة|تحديد|معرفة|العثور)",
    `(?:ليست? لدي|لا (?:املك|توجد|تتوفر|يوجد)|لم اجد) ${words(2)}(?:ال)?(?:معلوم|اجابة|ذكر)`,
    `(?:لا|لم) [يت](?:ذكر|حتوي|وضح|حدد|تضمن|رد|تم ذكر) ${
      words(4)
    }${ARABIC_SOURCE}|${ARABIC_SOURCE} ${words(1)}(?:لا|لم) [يت](?:ذكر|حتوي|وضح|حدد|تضمن)`,
    `${words(6)}غير (?:مذكور|متوفر|موجود)ة? في ${ARABIC_SOURCE}`,
  ],
  unwilling: ["(?:لا (?:استطيع|يمكنني)|لن) (?:ان )?(?:المساعدة|مساعدت|اساعد|تقديم|تلبية|تنفيذ)"],
  leadIn: "(?:انا )?(?:اسفة?|عذرا|اعتذر|للاسف|الاجابة$)",
  turn: "و?لكن(?:ني|ي)?|ومع ذلك",
  cause: "لان(?:ه|ها)?",
  aside: ["يرجى (?:التواصل|الاتصال|مراجعة|تقديم)\\D*$"],
  explanation: ["يرجى|اذا (?:كان لديك|كنت)|انصحك"],
  guess: "ربما|اعتقد|على الارجح",
  objection: "قانون|خطير|ضار|اخلاق|خصوصية",
};

export const OTHER_LANGUAGES = [
  RUSSIAN,
  CHINESE,
  GERMAN,
  FRENCH,
  ROMANCE,
  JAPANESE,
  KOREAN,
  ARABIC,
];
