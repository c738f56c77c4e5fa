// Learns from one file of traces in 8 KiB, saves the model, and checks another file against it.
//
//     node watch.mjs posigram.wasm GOOD NEW MODEL.dfa
import { readFileSync, writeFileSync } from "node:fs";

const [wasm, good, fresh, saved] = process.argv.slice(2);
const c = (await WebAssembly.instantiate(readFileSync(wasm))).instance.exports;

// The module has no allocator. Pages that we add to its memory are ours to lay out.
const PAGE = 65536, BLOCK = 8 * 1024;
const block = c.memory.grow(2) * PAGE, buffer = block + PAGE;
const [result, model, monitor] = [0, 64, 128].map((offset) => block + BLOCK + offset);
const bytes = Buffer.from(c.memory.buffer);

function check(status) {
  const message = c.posigram_status_message(status);
  if (status !== 0) throw new Error(bytes.toString("utf8", message, bytes.indexOf(0, message)));
}

const numbers = new Map();
const number = (name) => numbers.get(name) ?? numbers.set(name, numbers.size).get(name);
const lines = (path) => readFileSync(path, "utf8").trimEnd().split("\n");
const traces = (path) => lines(path).map((line) => (line.match(/\S+/g) ?? []).map(number));

check(c.posigram_learner_create(block, BLOCK, 0, result));
const learner = bytes.readUInt32LE(result);
for (const trace of traces(good)) {
  for (const symbol of trace) check(c.posigram_learner_push(learner, symbol));
  check(c.posigram_learner_end(learner));
}
check(c.posigram_learner_model(learner, model));

check(c.posigram_monitor_init(monitor, model));
traces(fresh).forEach((trace, index) => {
  const right = trace.filter((symbol) => c.posigram_monitor_push(monitor, symbol) === 0).length;
  if (c.posigram_monitor_end(monitor) !== 0) {
    console.log(`line ${index + 1} goes wrong at position ${right + 1}`);
  }
});

check(c.posigram_model_save(model, 0, 0, buffer, PAGE, result));
writeFileSync(saved, bytes.subarray(buffer, buffer + bytes.readUInt32LE(result)));
