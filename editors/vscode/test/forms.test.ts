import assert from "node:assert/strict";
import { test } from "node:test";
import { formAt, topLevelForms } from "../src/forms";

/** The form at the `^` in `marked`. */
function at(marked: string): string | undefined {
  const text = marked.replace("^", "");
  const form = formAt(text, marked.indexOf("^"));
  return form && (form.isComplete ? "" : "unfinished: ") + text.slice(form.start, form.end);
}

const FORMS = [
  "(a (b c) d)", "name", "12", "()", String.raw`"a ) \" ; b"`, '"two\n(lines"',
  String.raw`(list #\( #\) #\; #\" #\| #\\)`, String.raw`#\(`, String.raw`a\(b`, "|a ) b|c", "(a ; )\r\n b)",
  "(a #| ) #| ( |# ) |# b)", "'(a)", "' a", "`(a ,b ,@c)", "#'car", "#(1 2)", "#2A((1) (2))", "#S(p :x 1)",
  '#p"a b"', "#.(+ 1 2)", "#1=(a . #1#)", "#:a", "#xAC", "#+sbcl (a)", "#-(or a b) 'c", "#+a #+b c", "(λ \"😀\")",
];

test("the cursor anywhere in a form, or just after it, finds the whole form", () => {
  for (const form of FORMS) {
    for (let offset = 0; offset <= form.length; offset++) {
      assert.equal(at(`(before)\n${form.slice(0, offset)}^${form.slice(offset)}\n(after)`), form);
    }
  }
});

test("any two forms come apart again, whatever is between them", () => {
  for (const gap of [" ", "\r\n", "\t", ' ; ( "\n', ' #| ( " |# ', " ) "]) {
    for (const pair of FORMS.flatMap((first) => FORMS.map((second) => [first, second]))) {
      const text = pair.join(gap);
      assert.deepEqual([...topLevelForms(text)].map(({ start, end }) => text.slice(start, end)), pair);
    }
  }
});

test("between forms, only one on the cursor's line counts", () => {
  assert.equal(at("(a) ^ (b)"), "(a)");
  assert.equal(at("(a)^(b)"), "(b)");
  assert.equal(at("(a) ; wh^y\n(b)"), "(a)");
  assert.equal(at("(a)\n^  (b)"), "(b)");
  for (const marked of ["^", "(a)\n^\n(b)", "; (a^)\n(b)", "#| (a^) |#", "#!/usr/bin/rl^isp\n(a)"]) {
    assert.equal(at(marked), undefined);
  }
});

test("an unfinished form is reported, and spares those before it", () => {
  for (const form of ["(a (b)", '(a "b)', "(a |b)", "(a #| b)", "'", "#+a", "(a\n(b)"]) {
    assert.equal(at(`(ok)\n${form}^`), `unfinished: ${form}`);
    assert.equal(at(`(o^k)\n${form}`), "(ok)");
  }
});

test("depth is no limit", () => {
  const deep = "(".repeat(100_000) + ")".repeat(100_000);
  assert.equal(at(`^${deep}`), deep);
});
