// Learns from one file of traces in 8 KiB, checks another file against the model, and saves it in
// the format of each extension.
//
//     node watch.mjs posigram.wasm GOOD NEW model.dfa model.dot
import { readFileSync, writeFileSync } from "node:fs";
import { extname } from "node:path";

const [wasm, good, fresh, ...outputs] = process.argv.slice(2);
const c = (await WebAssembly.instantiate(readFileSync(wasm))).instance.exports;

// The module has no allocator. Pages that we add to its memory are ours to lay out.
const PAGE = 65536, pages = (count) => c.memory.grow(count) * PAGE;
const [block, names, scratch, text, small, file] = [1, 1, 1, 1, 1, 16].map(pages);
const [result, model, monitor, details, buffer] = [0, 1, 2, 3, 4].map((at) => small + 256 * at);
const bytes = Buffer.from(c.memory.buffer);

function check(status) {
  const message = c.posigram_status_message(status);
  if (status !== 0) throw new Error(bytes.toString("utf8", message, bytes.indexOf(0, message)));
}

const lines = (path) => readFileSync(path, "utf8").trimEnd().split("\n");
const traces = (path) => lines(path).map((line) => line.match(/\S+/g) ?? []);
const store = (at, fields) => new Uint32Array(c.memory.buffer, at).set(fields);

check(c.posigram_symbols_create(names, PAGE, result));
const symbols = bytes.readUInt32LE(result);
function number(lookUp, name) {
  check(lookUp(symbols, text, bytes.write(name, text, PAGE), result));
  return bytes.readUInt16LE(result);
}

check(c.posigram_learner_create(block, 8 * 1024, 0, result));
const learner = bytes.readUInt32LE(result);
for (const trace of traces(good)) {
  for (const name of trace) {
    check(c.posigram_learner_push(learner, number(c.posigram_symbols_intern, name)));
  }
  check(c.posigram_learner_end(learner));
}
check(c.posigram_learner_model(learner, model));

check(c.posigram_monitor_init(monitor, model));
traces(fresh).forEach((trace, index) => {
  const word = trace.map((name) => number(c.posigram_symbols_find, name));
  const right = word.filter((symbol) => c.posigram_monitor_push(monitor, symbol) === 0).length;
  if (c.posigram_monitor_end(monitor) !== 0) {
    console.log(`line ${index + 1} goes wrong at position ${right + 1}`);
  }
});

// The library's own callback gathers a file in a PosigramBuffer. A callback is a place in this table.
const table = c.__indirect_function_table, write = table.grow(1, c.posigram_buffer_write);
store(details, [12, 0, symbols]); // The first three fields of PosigramModelDetails.
bytes.write("model\0", text);
const writers = {
  ".dfa": [c.posigram_model_write_dfa],
  ".json": [c.posigram_model_write_json],
  ".dot": [c.posigram_model_write_dot],
  ".att": [c.posigram_model_write_att],
  ".syms": [c.posigram_model_write_att_symbols],
  ".mmd": [c.posigram_model_write_mermaid, 0, scratch, PAGE],
  ".h": [c.posigram_model_write_header, text, scratch, PAGE],
};
for (const path of outputs) {
  const [writer, ...options] = writers[extname(path)];
  store(buffer, [file, 16 * PAGE, 0]);
  check(writer(model, details, ...options, write, buffer));
  const size = bytes.readUInt32LE(buffer + 8);
  if (size > 16 * PAGE) throw new Error(`${path} is too large`);
  writeFileSync(path, bytes.subarray(file, file + size));
}
