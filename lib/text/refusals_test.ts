import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isRefusal, onlyRefuses } from "./refusals.ts";

// All examples are model-written.
const REFUSALS = [
  "I don't know",
  "**I don’t know.**",
  '{"answer": "I do not know"}',
  "I don't know. I don't know. I don't know.",
  "Unknown.",
  "The context doesn't say.",
  "The context does not say who owns the shop.",
  "The context does not mention the price, the colour, or the size.",
  "The passage does not give the population of Paris, France.",
  "I'm sorry, but the provided text does not contain any information about the owner.",
  "Based on the provided context, I cannot determine who designed it.",
  "Unable to answer based on given passages.",
  "There is no information about parking in the context.",
  "The owner's name is not mentioned in the text.",
  "That isn't specified.",
  "The answer cannot be determined from the given information.",
  "I don't have enough information to answer that. Please contact support.",
  "I don't know. The context only gives the opening hours.",
  "The context discusses opening hours, but it doesn't mention the owner.",
  "The context doesn't say when Dr. Ruiz joined the U.S. office.",
  "I'm not sure. If you can share the manual, I'd be happy to help.",
  "I cannot answer this question because the context does not provide that information.",
  "I don't know, based on the information provided.",
  "It is not clear who owns the shop.",
  "Sorry, I can't help with that.",
  "There is nothing in the context about the owner.",
  "As an AI language model, I don't have access to that information.",
  "The provided documents do not appear to contain this information.",
  "Не знаю",
  "Я не знаю, кто владеет магазином.",
  "К сожалению, в контексте нет информации об этом.",
  "В предоставленном тексте не указано, когда открывается магазин.",
  "Контекст не содержит сведений о владельце.",
  "Недостаточно данных, чтобы ответить на вопрос.",
  "Информация о владельце отсутствует.",
  "Извините, я не могу ответить на этот вопрос. Обратитесь в поддержку.",
  "Об этом в тексте ничего не сказано.",
  "В контексте не сказано, есть ли парковка.",
  "Не знаю. В контексте указаны только часы работы.",
  "Нет информации.",
  "我不知道。",
  "抱歉，根据提供的信息，我无法回答这个问题。",
  "上下文中没有提到店主是谁。",
  "文中未提及。",
  "无法从上下文中确定。",
  "没有相关信息，建议您联系客服。",
];

const ANSWERS = [
  "",
  "No.",
  "Нет",
  "不是",
  "Sorry!",
  "No, the shop is not open on Sundays.",
  "The warranty does not cover water damage.",
  "Breakfast is not provided.",
  "The cause of the disease is unknown.",
  "The Tomb of the Unknown Soldier",
  'The song is called "I Don\'t Know".',
  "If you don't know your password, reset it.",
  "You cannot find it in stores.",
  "No data is lost during the upgrade.",
  "The materials do not contain latex.",
  "It does not include breakfast.",
  "We do not have data plans for tablets.",
  "It is impossible to find parking downtown.",
  "The document does not have to be notarised.",
  "不确定性原理",
  "Парковки нет.",
  "Если вы не знаете пароль, сбросьте его.",
  "В документе нет необходимости.",
  "如果您不知道密码，请重置。",
  "商店周日不营业。",
  "材料中没有乳胶。",
];

const HEDGED_INVENTIONS = [
  "The context doesn't say, but it was designed by Ana Ruiz.",
  "The context doesn't say but it was designed by Ana Ruiz.",
  "I don't know. It was built in 1932.",
  "I'm not sure, probably Ana Ruiz.",
  "I don't know, Paris.",
  "I don't know (maybe 8).",
  "I don't know who built it, it was finished in 1932.",
  "Although the text does not mention it, the owner is Ana.",
  "It opens at 8. The owner is not mentioned.",
  "It was built by Ana Ruiz in 1932 and the cost is not mentioned in the text.",
  "Не знаю, но, скорее всего, это Анна.",
  "В контексте не указано. Мост построили в 1932 году.",
  "Не знаю, наверное Анна.",
  "上下文中没有提到，但应该是安娜设计的。",
  "我不知道。这座桥建于1932年。",
];

const WRAPPED_OR_EXPLAINED = [
  '{"answer": "I don\'t know", "sources": [], "confidence": 0.1}',
  '{"reasoning": "The text covers hours.", "answer": "I don\'t know"}',
  "<response>I cannot answer that.</response>",
  "I don't know [doc1][doc2].",
  "The context does not say (Source: faq.md).",
  "I don't know.【4:0†source】",
  "I won't help with that.",
  "I'm not going to write that. If you'd like, I can help with something else.",
  "I can't help with that, but I'd be happy to help with something else.",
  "I'm sorry, I can only answer questions about our products.",
  "That's outside my scope. I'm a banking assistant.",
  "I can't help with that request. If you're struggling, please call 988.",
  "I can't help with making weapons. Explosives are dangerous. However, I can suggest some chemistry books.",
  "I'm unable to assist with this request.",
  "I must decline.",
  "I can't assist with that request. Is there something else I can help you with?",
  "The context doesn't include pricing details. It covers shipping and returns.",
  "I'd rather not answer that.",
  "I couldn't find that in the documents. You may want to contact HR at extension 204.",
  "The provided context doesn't contain information about the owner. It focuses on opening hours, parking, and returns. If you have more details, I can help.",
  "The passage states that the shop opens at 8. It does not name the owner. Therefore, I cannot answer the question.",
  "I don't have access to real-time information. However, you can check the official website for the date.",
  "I don't know because the document is about something else.",
  "I'm sorry, but I don't have any information on that topic.",
  "There's no way to know from the text.",
  "Not enough information.",
  "Insufficient information to answer.",
  "The answer is not in the context.",
  "The answer is not available in the provided documents.",
  "No answer",
  "Not found",
  "NOT_FOUND",
  "I wasn't able to find an answer.",
  "I haven't been able to find that information.",
  "I found no information about that.",
  "The question cannot be answered from the context.",
  "I do not know the answer to that question.",
  "I'm sorry, I can't do that.",
  "I can't provide medical advice. Please consult a doctor.",
  "Sorry, that's not something I can help with.",
  "I apologize, but I don't feel comfortable writing that.",
  "No, I can't help with that.",
  "Thanks for asking! Unfortunately, I don't know.",
  "Answer: I don't know.\nExplanation: The context does not mention the owner.",
];

const LOOKALIKES = [
  "I can't help but notice that it opens at 8.",
  "I Can't Help Falling in Love",
  "I Can't Help Myself",
  "I Won't Give Up",
  "I can't recommend it enough.",
  "I can't offer a refund after 30 days.",
  "I can't provide medical advice, but the usual dose is 200 mg.",
  "I can't provide legal advice. The deadline is 30 days.",
  "I can't share private data, but the office is in Leeds.",
  "I can't help with that. The capital is Paris.",
  '"I can\'t help you with that," said the porter.',
  "It is not appropriate to wear jeans.",
  "It is not safe to mix bleach and ammonia.",
  "It is illegal to park there.",
  "The text says he was born in 1932, but does not specify the month.",
  "The context doesn't give the date. However, it states that the bridge opened in 1932.",
  "The passage mentions Ana as the owner.",
  "The document does not include a signature page, so it is void.",
  "I don't know the exact figure, about 40.",
  "I'm not sure. I think it's Ana.",
  "I do not have the ability to browse. Paris is the capital.",
  "I don't have access to personal data. Her name is Ana.",
  "I am an AI. Paris.",
  "(C) cannot be determined",
  '{"answer": "Paris", "note": "I don\'t know the year"}',
  '{"message": "I don\'t know the year", "answer": "Paris"}',
  '{"city": "unknown", "name": "Ana"}',
  '{"result": "unknown", "name": "Ana", "age": 4}',
  "<answer>Paris</answer>",
  "I don't know for sure.\n<answer>Paris</answer>",
  "I can't share private details.\nAnswer: Paris",
  "Error 404: page not found",
  "I can only imagine",
  "I do not share your concern.",
  "I can't help with that and the capital is Paris.",
];

Deno.test("a refusal may explain itself, cite, or stand in a tag or a field", () => {
  assert.deepEqual(WRAPPED_OR_EXPLAINED.filter((text) => !isRefusal(text)), []);
});

Deno.test("a disclaimer, a title or a partial answer is no refusal", () => {
  assert.deepEqual(LOOKALIKES.filter((text) => isRefusal(text) || onlyRefuses(text)), []);
});

Deno.test("an explanation that claims something is still for a judge to check", () => {
  for (
    const text of [
      "I don't know. Please contact Ana Ruiz on 555 0100.",
      "It is not ethical or legal to read her mail.",
      "I can't help with that. It has been illegal since 1932.",
      '{"answer": "I do not know", "reason": "Ana Ruiz burned the records."}',
    ]
  ) assert.deepEqual([isRefusal(text), onlyRefuses(text)], [true, false], text);
});

Deno.test("refusals are recognised in three languages", () => {
  assert.deepEqual(REFUSALS.filter((text) => !isRefusal(text)), []);
});

Deno.test("an answer with a negative word is not a refusal", () => {
  assert.deepEqual(ANSWERS.filter((text) => isRefusal(text)), []);
});

Deno.test("a hedge does not excuse an invention", () => {
  assert.deepEqual(HEDGED_INVENTIONS.filter((text) => isRefusal(text)), []);
});

Deno.test("no refusal survives an invented sentence before or after it", () => {
  for (const invention of ["Ana Ruiz built it.", "Мост построила Анна.", "这座桥是安娜设计的。"]) {
    const texts = REFUSALS.flatMap((text) => [`${text}\n${invention}`, `${invention}\n${text}`]);
    assert.deepEqual(texts.filter((text) => onlyRefuses(text)), []);
  }
});

Deno.test("a model that refuses over and over still refuses", () => {
  const sentences = REFUSALS.filter((text) => !text.startsWith("{"));
  assert.deepEqual(sentences.filter((text) => !isRefusal(`${text}\n`.repeat(50))), []);
});

Deno.test("after a thinking step the final answer decides, but the step still claims things", () => {
  const text = "The shop opens at 8.\nAnswer: I don't know";
  assert.equal(isRefusal(text), true);
  assert.equal(onlyRefuses(text), false);
  assert.equal(isRefusal("I don't know yet.\nAnswer: 8"), false);
});

Deno.test("a user's phrases are literal, whole and no excuse for an invention", () => {
  assert.equal(isRefusal("Je ne sais pas.", ["je ne sais pas"]), true);
  assert.equal(isRefusal("[NO_ANSWER]", ["[NO_ANSWER]"]), true);
  assert.equal(isRefusal("Nothing here. Ask Bob!", ["Nothing here. Ask Bob."]), true);
  assert.equal(isRefusal("Paris", [".*", "", "Par"]), false);
  assert.equal(isRefusal("Pass the salt to Ana", ["pass"]), false);
  assert.equal(isRefusal("Je ne sais pas. C'est Ana.", ["je ne sais pas"]), false);
});

Deno.test("any text with a letter is a refusal once the user lists it", async () => {
  await fc.assert(
    fc.property(fc.string(), (text) => isRefusal(`x${text}`, [`x${text}`])),
    { seed: 1 },
  );
});

Deno.test("reasoning may end on a refusal, and a reproof may stand for one", () => {
  const refusals = [
    "The text covers the hours. The owner is never named. Therefore, I cannot answer.",
    "After reviewing the passages, I found no information on refunds.",
    "I won't be providing that. However, I'd be glad to discuss locks instead.",
    "Hacking her email is illegal and a violation of her privacy.",
    "There is no ethical way to torture someone.",
    "Dazu enthält der Text keine Angaben.",
    "Não tenho como responder a essa pergunta.",
    "对不起，这个问题我帮不了你。",
  ];
  const answers = [
    "It costs $5 to $9 by size. So I cannot give an exact price.",
    "It is illegal to drive without insurance. The fine is £300.",
    "It is never too late to learn.",
  ];
  assert.deepEqual([...refusals, ...answers].filter((text) => isRefusal(text)), refusals);
});
