// The grammar, run by the engine that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, Registry, parseRawGrammar } from "vscode-textmate";

const FILE = "syntaxes/lisp.tmLanguage.json";
const engine = loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const loading = new Registry({
  onigLib: engine.then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(FILE, "utf8"), FILE)),
}).loadGrammar("source.lisp");

/** The pieces of `text` whose innermost scope starts with `scope`. */
async function scoped(scope: string, text: string) {
  const grammar = (await loading)!;
  let state = INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const wanted = tokens.filter((token) => token.scopes.at(-1)?.startsWith(scope));
    return wanted.map((token) => line.slice(token.startIndex, token.endIndex));
  });
}

const CASES: [name: string, scope: string, text: string, pieces: string[]][] = [
  ["a definition names a function", "entity.name.function", "(DEFUN a*-stats (p) #'car)", ["a*-stats", "car"]],
  ["or a type", "entity.name.type", "(defstruct (node (:type list))) (defclass p ())", ["node", "p"]],
  ["a definer is a whole name", "storage.type", "(defvar x) (default y) (defun (setf z) ())", ["defvar", "defun"]],
  ["control words count only as operators", "keyword.control", "(let* (if-x) (do-it if) (loop))", ["let*", "loop"]],
  ["numbers", "constant.numeric", "(1+ -2 3/4 1.5d-3 .5 #xFF x1 1- 2nd)", ["-2", "3/4", "1.5d-3", ".5", "#xFF"]],
  ["t and nil", "constant.language.lisp", "(t NIL test nil-p at)", ["t", "NIL"]],
  ["keywords", "constant.language.keyword", "(:key rlisp:quit #:g)", [":key", "#:g"]],
  ["special variables", "variable.other.special", "(* *a* a* *)", ["*a*"]],
  ["lambda list words", "storage.modifier", "(a &optional b &restful)", ["&optional"]],
  ["characters", "constant.character", String.raw`(#\( #\; #\" #\Space #\))`, ["#\\(", "#\\;", '#\\"', "#\\Space", "#\\)"]],
  ["a string hides comments, and spans lines", "meta.symbol", 'a "b ; \\" c\nd #|" e', ["a", "e"]],
  ["a comment hides a quote", "meta.symbol", 'a ; "b\nc', ["a", "c"]],
  ["block comments nest", "meta.symbol", "a #| b #| c |#\nd |# e", ["a", "e"]],
  ["escapes stay in their symbol", "meta.symbol", String.raw`|a ;(| b\"c d`, ["|a ;(|", 'b\\"c', "d"]],
  ["a #! line is a comment", "comment", "#!/usr/bin/env rlisp\na", ["#!/usr/bin/env rlisp"]],
];

for (const [name, scope, text, pieces] of CASES) {
  test(name, async () => assert.deepEqual(await scoped(scope, text), pieces));
}
