// Learns a grammar in WebAssembly, with a JavaScript function as the teacher.
//
//     node callback.mjs posigram.wasm
import { readFileSync } from "node:fs";

const c = (await WebAssembly.instantiate(readFileSync(process.argv[2]))).instance.exports;
const PAGE = 65536, BLOCK = 16 * 1024;
const block = c.memory.grow(1) * PAGE, scratch = block + BLOCK;
const [result, teacher, grammar, word] = [0, 64, 128, 192].map((at) => scratch + BLOCK + at);
const bytes = Buffer.from(c.memory.buffer);

function check(status) {
  if (status !== 0) throw new Error(`status ${status} of posigram.h`);
}

// A C pointer to a function of three integers. The module that makes it is, as text:
// (module (import "" "f" (func (param i32 i32 i32) (result i32))) (export "f" (func 0)))
function pointerTo(f) {
  const code = "0061736d01000000" + "01080160037f7f7f017f" + "0206010001660000" + "07050101660000";
  const module = new WebAssembly.Module(Buffer.from(code, "hex"));
  const { exports } = new WebAssembly.Instance(module, { "": { f } });
  return c.__indirect_function_table.grow(1, exports.f);
}

// The language has some 0s, and then as many 1s.
function isMember(_context, symbols, length) {
  const text = new Uint16Array(c.memory.buffer, symbols, length).join("");
  return length > 0 && text === "0".repeat(length / 2) + "1".repeat(length / 2);
}

function put(text) {
  new Uint16Array(c.memory.buffer, word).set([...text].map(Number));
  return [word, text.length];
}

check(c.posigram_grammar_learner_create(block, BLOCK, 2, result));
const learner = bytes.readUInt32LE(result);
check(c.posigram_grammar_learner_add_example(learner, ...put("000111")));
// The first fields of a PosigramGrammarTeacher: size, context and is_member.
new Uint32Array(c.memory.buffer, teacher).set([12, 0, pointerTo(isMember)]);
check(c.posigram_grammar_learn_from_examples(learner, teacher, 0, grammar));

for (const text of ["0000011111", "00111"]) {
  console.log(text, c.posigram_grammar_accepts(grammar, ...put(text), scratch, BLOCK) === 0);
}
