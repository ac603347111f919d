import assert from "node:assert/strict";
import * as fc from "fast-check";
import { copiesContext } from "./copies.ts";

// All examples are model-written.
const SENTENCES = [
  "The bridge at Ostra was built in 1932 to carry the coast road over the river.",
  "Its three arches are of local granite, and the longest spans forty metres.",
  "A flood closed it for two winters, after which the piers were widened.",
  "Lorries have used the new tunnel since 1988.",
  "Today it's kept by the county, which repaints the railings every fifth year.",
  "Walkers cross for free.",
];
const CONTEXT = SENTENCES.join(" ");
const CHINESE =
  "奥斯特拉桥建于1932年，沿海公路由此跨过河流。它的三个桥拱用当地花岗岩砌成，最长的跨度为四十米。" +
  "一场洪水使它关闭了两个冬天，此后桥墩被加宽。货车从1988年起改走新隧道。如今大桥由县政府养护，栏杆每五年重漆一次。";

Deno.test("a copy is one whatever its spacing, case, quotes or lead-in", () => {
  const copies = [
    CONTEXT,
    `Here is what the provided context says about your question:\n\n“${CONTEXT}”`,
    CONTEXT.toUpperCase().replaceAll("'", "’").replaceAll(" ", "  "),
    SENTENCES.map((sentence) => `- ${sentence}`).join("\n"),
    SENTENCES.slice(0, -1).join(" "),
    SENTENCES.toSpliced(3, 1).join(" "),
  ];
  assert.deepEqual(copies.filter((answer) => !copiesContext(answer, CONTEXT)), []);
  assert.equal(copiesContext(`根据上下文：「${CHINESE}」`, CHINESE), true);
});

Deno.test("a quotation, a retelling or a copy with much of its own is none", () => {
  const answers = [
    "",
    SENTENCES.slice(0, 2).join(" "),
    CONTEXT.split(" ").reverse().join(" "),
    `${CONTEXT} ${
      "So the county is the body to which you should write about the paint. ".repeat(4)
    }`,
  ];
  assert.deepEqual(answers.filter((answer) => copiesContext(answer, CONTEXT)), []);
  assert.equal(copiesContext(CHINESE.slice(0, 50), CHINESE), false);
});

Deno.test("a context is copied by itself only when it has over 50 words", () => {
  const words = fc.array(fc.stringMatching(/^[a-zа-я]{2,9}$/), { maxLength: 100, size: "max" });
  fc.assert(
    fc.property(
      words,
      (list) => copiesContext(list.join("\n"), list.join(" ")) === list.length > 50,
    ),
    { seed: 1 },
  );
});
