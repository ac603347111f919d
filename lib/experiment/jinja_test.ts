import assert from "node:assert/strict";
import * as fc from "fast-check";
import { checkPlaceholders, compileTemplate } from "./template.ts";

const VALUES = {
  question: "Is {{ vip }} it?",
  user: { name: "Kim" },
  vip: false,
  docs: ["one", "two"],
  items: [{ name: "pen", price: 0.125 }, { name: "ink", price: 2.5 }],
  price: 1234.5678,
  context: "a\n\nb",
  note: "",
  range: "wide",
  вопрос: "да",
  "terms and conditions": "T",
  "meta.topic": "tax",
};

function fill(text, values = VALUES) {
  const template = compileTemplate(text);
  checkPlaceholders(template, Object.keys(values), "v1");
  return template.fill(values);
}

const FILLED = [
  ["{{user.name}} {user.name} {user[name]} {{ user['name'] }}", "Kim Kim Kim Kim"],
  ["{{docs[0]}} {docs[-1]} {items[1].name}", "one two ink"],
  ["{% if vip %}Refund.{% endif %}{% if not vip %}No.{% endif %}", "No."],
  ["{% for d in docs %}\n{{ loop.index }}. {d}{% endfor %}", "\n1. one\n2. two"],
  ["{% for i in items if i.price > 1 %}{{ i.name }} {i.price:.0f}{% endfor %}", "ink 2"],
  ["{% for k, v in user.items() %}{{k}}={{v}}{% endfor %}", "name=Kim"],
  [
    '{{ question | upper }} {"a": {"b": 1}} {question}',
    'IS {{ VIP }} IT? {"a": {"b": 1}} Is {{ vip }} it?',
  ],
  [
    '{{ docs | join(", ") }} {{ docs | reverse }} {{ user | tojson }}',
    'one, two two\none {"name": "Kim"}',
  ],
  [
    "{{ price | round(2) }} {{ price | round }} {{ question | truncate(9, false, '…', 0) }}",
    "1234.57 1235.0 Is {{…",
  ],
  [
    "{price:.2f} {price:,.0f} {items[0].price:.2f} {items[0].price:.1%}",
    "1234.57 1,235 0.12 12.5%",
  ],
  ["Total: ${price}", "Total: $1234.5678"],
  ["{{ note or price }} {{ question if vip else range }}", "1234.5678 wide"],
  ["{{terms and conditions}} {meta.topic} {% if 1 %}{meta.topic}{% endif %}", "T tax tax"],
  [
    '{{ note | default("none") }} {{ absent | default(1) }}{% for n in note %}!{% endfor %}',
    "none 1",
  ],
  ['{% if вопрос == "да" %}Да: {{ вопрос | upper }}{% endif %}', "Да: ДА"],
  ["{% set a = 2 %}{% macro m(b) %}<{{ a * b }}>{% endmacro %}{{ m(3) }}{# {x} #}", "<6>"],
  ["{% for i in range(2) %}{i}{% endfor %} {{ range | upper }}", "01 WIDE"],
  ["a {%- if true -%} b {%- endif %} {% raw %}{{ x }} {y}{% endraw %}", "ab {{ x }} {y}"],
  ['{% for part in context.split("\\n\\n") %}<{part}>{% endfor %}', "<a><b>"],
  ['{{ "{" }}{range}} \\{% if %} \\{{#a}} \\{price!r}', "{wide} {% if %} {{#a}} {price!r}"],
];
for (const [text, filled] of FILLED) {
  Deno.test(`${JSON.stringify(text)} is filled`, () => assert.equal(fill(text), filled));
}

Deno.test("braces that no engine would fill stay text", () => {
  const text = '{"a": {"b": {}}} {color:red} {price:1} {0} { x } {{1,2},{3,4}} 5%} {#id} {a|b}\n';
  assert.equal(fill(text), text);
});

Deno.test("a spreadsheet's texts act as the values that they spell", () => {
  const text = '{% if vip %}V{% endif %}{% if n > 9 %}{{ n + n }}{% endif %}{% if id == "0" %}0' +
    "{% endif %} {% for d in docs %}{d}{% endfor %} {{ docs | length }} {user.name}";
  const cells = { vip: "FALSE", n: "10", id: "0", docs: "['a' 'b']", user: '{"name": "Kim"}' };
  const typed = { ...cells, vip: false, n: 10, docs: ["a", "b"], user: { name: "Kim" } };
  for (const values of [cells, typed]) assert.equal(fill(text, values), "200 ab 2 Kim");
});

const REFUSED = [
  ["{{#vip}}x{{/vip}}", /Mustache. Write \{% if vip %\}/],
  ["{{^vip}}x{{/vip}}", /\{% if not vip %\}/],
  ["{{#each docs}}{{this}}{{/each}}", /\{% for item in docs %\}/],
  ["{{{question}}}", /Write \{\{question\}\}/],
  ['{{"a": {price}}}', /single braces/],
  ["{price:>10}", /Python that is not filled/],
  ["{question!r}", /Python that is not filled/],
  ["{question.upper()}", /Python that is not filled/],
  ["%(question)s", /Write \{question\}/],
  ["{question:.2f}", /is not a number/],
  ["{% if vip %}{{ qeustion | upper }}{% endif %}", /\{qeustion\} names no column/],
  ["{% for d in docs %}{% endfor %}{d}", /\{d\} names no column/],
  ["{user.nmae}", /no user.nmae/],
  ["{{ docs[5] }}", /no docs\[5\]/],
  ["{{ question | shout }}", /shout/],
  ["{% for passage in context %}{% endfor %}", /context.split/],
  ["{% if vip %}x", /never closed/],
  ["{% if vip }x", /never closed/],
  ["{{ question", /never closed/],
  ['{% include "/etc/hostname" %}', /not valid Jinja/],
  ["{{ question.constructor }}", /no question.constructor/],
  ["{% for i in range(10 ** 9) %}{% endfor %}", /too much/],
  ["{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}", /too much/],
  ["{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", /too much/],
  ["{% set s = 'xx' %}" + "{% set s = s ~ s %}".repeat(40), /too much/],
  ["{% set s = [1] %}" + "{% set s = [s, s] %}".repeat(60) + "{{ s | tojson }}", /too much/],
  [`{% for i in range(99999) %}${"x".repeat(9999)}{% endfor %}`, /too much/],
  ["{{ context | indent(500000000) }}", /too much/],
];
for (const [text, message] of REFUSED) {
  Deno.test(`${text.slice(0, 60)} is refused`, () => {
    assert.throws(() => fill(text), { name: "InputError", message });
  });
}

Deno.test("the placeholders are the columns, and not a loop's variables", () => {
  const text = "{% for d in docs if d != skip %}{d} {{ d | replace(a, b) }}{% endfor %}{question}";
  assert.deepEqual(compileTemplate(text).placeholders, ["question", "docs", "skip", "a", "b"]);
});

Deno.test("any prompt is filled or refused as bad input", () => {
  const pieces = [
    "{",
    "}",
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "#}",
    "if ",
    "for d in ",
    "endif",
    "endfor",
  ]
    .concat(["docs", "user", "raw", "set ", "|", "upper", ...` .,:-=\\"'[]()0`]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14 }), (text) => {
      try {
        assert.equal(typeof fill(text), "string");
      } catch (error) {
        assert.equal(error.name, "InputError", error.stack);
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
});
