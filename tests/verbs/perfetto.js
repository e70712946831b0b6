// Usage: node perfetto.js FOLDER TRACE SQL
// Loads TRACE into Perfetto's trace processor and prints the rows of SQL, with | between the cells.
// FOLDER holds the web UI's engine_bundle.js and trace_processor.wasm, which expect to be in a web worker.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [folder, trace, sql] = process.argv.slice(2);

// Numbers from Perfetto's trace_processor.proto.
const RPC = { message: 1, seq: 1, request: 2, traceData: 101, queryArgs: 103, queryResult: 203 };
const METHOD = { append: 1, finalize: 2, query: 3 };
const RESULT = { columns: 1, error: 2, batch: 3 };
const BATCH = { types: 1, integers: 2, floats: 3, strings: 5 };
const CELL = { integer: 2, float: 3, string: 4 };

function varint(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

function field(number, value) {
  if (typeof value === 'number') return Buffer.from([...varint(number << 3), ...varint(value)]);
  return Buffer.concat([Buffer.from([...varint((number << 3) | 2), ...varint(value.length)]), value]);
}

function takeVarint(cursor) {
  let value = 0n;
  for (let shift = 0n, byte = 128; byte & 128; shift += 7n) {
    byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
  }
  return BigInt.asIntN(64, value);
}

// Every field of that number which holds bytes.
function fields(bytes, number) {
  const found = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) {
    const tag = Number(takeVarint(cursor));
    const size = Number(takeVarint(cursor));
    if ((tag & 7) !== 2) continue;
    if (tag >> 3 === number) found.push(bytes.subarray(cursor.at, cursor.at + size));
    cursor.at += size;
  }
  return found;
}

function cellsOf(batch) {
  const all = (number) => Buffer.concat(fields(batch, number));
  const integers = { bytes: all(BATCH.integers), at: 0 };
  const floats = all(BATCH.floats);
  const strings = all(BATCH.strings).toString().split('\0');
  let floatCount = 0;
  return [...all(BATCH.types)].map((type) => {
    if (type === CELL.integer) return takeVarint(integers);
    if (type === CELL.float) return floats.readDoubleLE(8 * floatCount++);
    return type === CELL.string ? strings.shift() : 'NULL';
  });
}

function print(replies) {
  const results = fields(replies, RPC.message).flatMap((message) => fields(message, RPC.queryResult));
  const error = Buffer.concat(results.flatMap((result) => fields(result, RESULT.error))).toString();
  if (error) throw new Error(error);
  const width = fields(results[0], RESULT.columns).length;
  const cells = results.flatMap((result) => fields(result, RESULT.batch)).flatMap(cellsOf);
  for (let i = 0; i < cells.length; i += width) console.log(cells.slice(i, i + width).join('|'));
}

async function startEngine(port) {
  const wasm = fs.readFileSync(path.join(folder, 'trace_processor.wasm'));
  class XMLHttpRequest {
    response = wasm;
    open() {}
    send() {}
  }
  Object.assign(globalThis, { self: globalThis, importScripts() {}, location: { href: 'worker' }, XMLHttpRequest });
  vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
  await new Promise((resolve) => setImmediate(resolve));
  globalThis.onmessage({ data: port });
}

async function main() {
  const replies = [];
  const port = { postMessage: (bytes) => replies.push(Buffer.from(bytes)) };
  let seq = 0;
  const call = (method, ...rest) =>
    port.onmessage({
      data: field(RPC.message, Buffer.concat([field(RPC.seq, seq++), field(RPC.request, method), ...rest])),
    });

  await startEngine(port);
  call(METHOD.append, field(RPC.traceData, fs.readFileSync(trace)));
  call(METHOD.finalize);
  call(METHOD.query, field(RPC.queryArgs, field(1, Buffer.from(sql))));
  print(Buffer.concat(replies));
}

main();
