import assert from "node:assert/strict";
import * as fc from "fast-check";
import { textOf } from "../tables/cells.ts";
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

/** Each with what Jinja2 3.1.6 renders. */
const AS_IN_JINJA2 = [
  ["{% if empty %}a{% else %}b{% endif %}{% if empty == [] and tags != [] %}c{% endif %}", "bc"],
  [
    '{{ tags[:1] | join }} {{ (tags + ["x"]) | join(",") }} {{ tags | reverse | first }} {{ tags[zero] }}',
    "red red,Blue,x Blue red",
  ],
  [
    '{% if "re" in tags or "Kim" in user or 0 in nums %}y{% elif n in nums and "name" in user %}n{% endif %}',
    "n",
  ],
  [
    "{% if vip is true and n is even and user is mapping and tags is not string %}y{% endif %}",
    "y",
  ],
  [
    '{% if zero == "" or note == 0 %}y{% else %}n{% endif %} {{ user | length }} {{ zip | length }}',
    "n 2 5",
  ],
  [
    '{{ zip + "-" ~ n }} {{ price * 2 }} {{ n / 4 }} {{ "abcdefghijkl"[:n] }} {{ n | replace("1", n) }}',
    "02134-10 39.0 2.5 abcdefghij 100",
  ],
  [
    '{% for d in docs %}{% if d.url %}{% set link = d.url %}{% endif %}{{ link | default("-") }}{% endfor %}',
    "x-",
  ],
  [
    "{% set ns = namespace(sum=0) %}{% for i in nums %}{% set ns.sum = ns.sum + i %}{% endfor %}{{ ns.sum }}",
    "14",
  ],
  [
    '{{ "élan o\'NEIL über-cool" | title }} {{ "hELLO wORLD" | capitalize }} {{ tags | tojson }}',
    'Élan O\'neil Über-Cool Hello world ["red", "Blue"]',
  ],
];

for (const [text, filled] of AS_IN_JINJA2) {
  Deno.test(`${text.slice(0, 60)} is filled as by Jinja2, from JSON and from CSV`, () => {
    const values = {
      "vip": true,
      "n": 10,
      "zero": 0,
      "price": 19.5,
      "zip": "02134",
      "tags": ["red", "Blue"],
      "nums": [3, 1, 10],
      "empty": [],
      "user": { "name": "Kim", "10": "ten" },
      "docs": [{ "t": "a", "url": "x" }, { "t": "b", "url": null }],
      "note": "",
    };
    const cells = Object.entries(values).map(([name, value]) => [name, textOf(value)]);
    assert.equal(fill(text, values), filled);
    assert.equal(fill(text, Object.fromEntries(cells)), filled);
  });
}

Deno.test("a cell that spells a value is still the text that was typed, where text is wanted", () => {
  const text =
    '{{ v ~ "" }} {{ v | trim }} {{ v.split(".")[1] }} {{ list | upper }} {{ names[id] }}' +
    '{% if v == "3.10" and v != "3.1" and flag == "TRUE" and id in ["7"] and "3." in v %}!{% endif %}';
  const cells = { v: "3.10", flag: "TRUE", id: "7", list: "['a']", names: '{"7": "Kim"}' };
  assert.equal(fill(text, cells), "3.10 3.10 10 ['A'] Kim!");
});

Deno.test("a long list in a cell is read once, and not for each turn of a loop", () => {
  const docs = JSON.stringify(Array(20_000).fill("a"));
  const text =
    "{% for i in range(docs | length) %}{{ (docs | default([]))[i] }}{{ docs[i] }}{% endfor %}";
  assert.equal(fill(text, { docs }), "a".repeat(40_000));
});

const REFUSED = [
  ['{{ items | join(", ", attribute="name") }}', /map\(attribute/],
  ["{{ user | tojson(2) }}", /tojson\(indent=2\)/],
  ['{{ question.rstrip("?") }}', /use replace/],
  ["{{ question.title() }}", /write \| title/],
  ['{{ "12 apples" | int }}', /only the number/],
  ["{{ -7 % 3 }}", /negative/],
  ['{% for d in docs %}{{ "Q" ~ loop.index + 1 }}{% endfor %}', /two texts or two numbers/],
  ["{% for d in docs %}{d}{% break %}{% endfor %}", /no break/],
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
