import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Random } from "../../../test/history/random.ts";
import { digestsAgree, REFUSED, summaryOf } from "../src/logic/commands/encoding/digest.ts";
import { readSeries, SeriesWriter, withoutEscapes } from "../src/logic/commands/encoding/series.ts";

const digestOf = (result) => summaryOf(result).digest;

const PIECES = [
  "a",
  "é",
  "😀",
  "\ud83d",
  "\ude00",
  "\ufeff",
  "\uffff",
  "\0",
  '"',
  "\\",
  "x".repeat(70),
  "ж".repeat(300),
];
const KEYS = ["__proto__", "toJSON", "constructor", "hasOwnProperty", "length", "", "0", "12"];
const NUMBERS = [0, -0, 1, -1, 0.1, 2 ** 31, 2 ** 32, -(2 ** 31) - 1, 2 ** 53, 1e300, Number.NaN, -1 / 0];
const TIMES = [0, 1, -1, 999, -1001, 2 ** 32 * 1000 + 1, 2 ** 34 * 1000 + 999, 8.64e15, -8.64e15 + 1, 1798761600123];

function draw(random: Random, depth: number) {
  const several = (make) => Array.from({ length: random.int(0, 4) }, make);
  const text = () => several(() => random.pick(PIECES)).join("");
  const inner = () => draw(random, depth - 1);
  const object = () => Object.fromEntries(several(() => [random.chance(0.5) ? random.pick(KEYS) : text(), inner()]));
  const leaves = [
    text,
    text,
    () => random.pick(NUMBERS),
    () => random.pick([undefined, null, true, false]),
    () => random.pick([1n, -1n]) * (2n ** BigInt(random.pick([0, 8, 53, 63, 64, 65, 200])) - BigInt(random.int(0, 1))),
    () => new Date(random.chance(0.5) ? random.pick(TIMES) : random.int(-2e9, 2e9) * 1013),
    () => random.bytes(random.int(0, 300)),
    () => new (random.pick([Uint8Array, Int16Array, Float64Array]))([1, 2, 3, 4]).subarray(random.int(0, 4)),
    () => random.pick([/a+/gu, new BigInt64Array([-5n]), Uint8Array.of(1, 2).buffer]),
  ];
  const containers = [
    () => several(inner),
    () => Object.assign(new Array(3), { [random.int(0, 2)]: inner() }),
    () => new Set(several(inner)),
    () => new Map(several(() => [random.chance(0.7) ? text() : inner(), inner()])),
    object,
    object,
    () => Object.setPrototypeOf(object(), null),
  ];
  return random.pick(depth > 0 && random.chance(0.7) ? containers : leaves)();
}

function seriesOf(values: unknown[], writer = new SeriesWriter(1000)) {
  for (const value of values) writer.add(value);
  return writer.take();
}

test("random values come back equal, with the same digest", () => {
  const writer = new SeriesWriter(1000);
  for (let seed = 1; seed <= 2000; seed++) {
    const random = new Random(seed);
    const values = Array.from({ length: random.int(1, 4) }, () => draw(random, 3));
    const copies = readSeries(seriesOf(values, writer));
    assert.deepEqual(copies, values, `seed ${seed}`);
    assert.equal(digestOf(copies), digestOf(values), `seed ${seed}`);
  }
});

test("subclasses and other realms' values come back as the built-in types, and instances as plain objects", () => {
  class Account {
    balance = 1;
  }
  const subclassOf = (Type, ...details) => new (class extends Type {})(...details);
  const given = [
    new Account(),
    subclassOf(Map, [["a", 1]]),
    subclassOf(Set, [1]),
    subclassOf(Uint8Array, [1, 2]),
    subclassOf(Array, 1, 2),
    subclassOf(Date, 5),
    Object.setPrototypeOf(Buffer.of(1), class extends Buffer {}.prototype),
    runInNewContext("({ map: new Map([[1, [new Date(5), new Int8Array(1)]]]) })"),
    new URL("http://localhost/"),
  ];
  assert.deepEqual(readSeries(seriesOf(given)), [
    { balance: 1 },
    new Map([["a", 1]]),
    new Set([1]),
    Uint8Array.of(1, 2),
    [1, 2],
    new Date(5),
    Buffer.of(1),
    { map: new Map([[1, [new Date(5), new Int8Array(1)]]]) },
    "http://localhost/",
  ]);
});

test("what could not come back equal is refused, and the series goes on", () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => ({ inner }), 1);
  const error = Object.assign(new Error("lost"), { code: 5 });
  const writer = new SeriesWriter(1000);
  for (const value of [new WeakMap(), Promise.resolve(), error, Object(1n), /\ud83d/.exec, Symbol("s"), nested(1001)]) {
    assert.throws(() => writer.add({ text: "\ufeff", value }), /it holds/);
  }
  assert.deepEqual(readSeries(writer.take()), []);
  assert.equal(JSON.stringify(readSeries(seriesOf([nested(1000)], writer))), JSON.stringify([nested(1000)]));
});

test("a Set or Map whose keys would merge in their JSON form is refused", () => {
  const [a, b] = [new URL("http://localhost/"), new URL("http://localhost/")];
  for (const value of [new Set([a, b]), new Set([a, a.href]), new Map([a, b].map((key, at) => [key, at]))]) {
    assert.throws(() => seriesOf([value]), /two keys with one JSON form/);
  }
  assert.deepEqual(readSeries(seriesOf([new Set([a, "b"])])), [new Set([a.href, "b"])]);
});

test("a value that is small in memory, but far past the limit once written out, is refused unread", () => {
  let readCount = 0;
  const leaf = {
    get count() {
      assert.ok(++readCount <= 1000, "it read past the limit");
      return 1;
    },
  };
  const doubled = Array.from({ length: 100 }).reduce((half) => [half, half], leaf);
  const writer = new SeriesWriter(1000);
  for (const value of [
    doubled,
    new Array(2 ** 32 - 1),
    Array(900).fill(Buffer.alloc(2 ** 24)),
    Array(900).fill("x".repeat(2 ** 24)),
  ]) {
    assert.throws(() => writer.add(value, 1000), /takes more than the limit of 1000 bytes/);
  }
  writer.add(Array(997).fill(0), 1000);
  assert.deepEqual(readSeries(writer.take()), [Array(997).fill(0)]);
});

test("a series without its escapes has no changed command", () => {
  const { series } = withoutEscapes(seriesOf([{ amount: -0 }, { constructor: 1, toJSON: 1 }, "\uffff"]));
  assert.deepEqual(readSeries(series), [{ constructor: 1, toJSON: 1 }, "\uffff"]);
});

test("digests tell results apart, but not the order of keys", () => {
  const results = [undefined, null, 0, 1, "1", 0.5, 0.25, true, [1, 2], [2, 1], { a: 1, b: 2 }, { a: 2, b: 1 }, [], {}];
  const digests = [...results, new Set([1]), new Map([[1, 1]]), new Date(1), Buffer.of(1), Buffer.of(2)].map(digestOf);
  for (const [at, a] of [...digests, REFUSED].entries()) {
    for (const b of digests.slice(0, at)) assert.ok(!digestsAgree(a, b), `result ${at}`);
  }
  assert.equal(digestOf({ a: 1, b: 2 }), digestOf({ b: 2, a: 1 }));
});

test("digests tell large results apart by their last value, and instances by their JSON form", () => {
  const numbers = (last) => [...Array(5000).keys(), last];
  class Price {
    #cents;
    constructor(cents) {
      this.#cents = cents;
    }
    toJSON() {
      return this.#cents;
    }
  }
  const shapes = {
    array: numbers,
    set: (last) => new Set(numbers(last)),
    map: (last) => new Map(numbers(last).entries()),
    object: (last) => ({ ...numbers(last) }),
    text: (last) => "a".repeat(100_000) + last,
    bytes: (last) => Buffer.from("a".repeat(100_000) + last),
    instance: (last) => new Price(last),
  };
  for (const [name, shape] of Object.entries(shapes)) {
    assert.ok(!digestsAgree(digestOf(shape(-1)), digestOf(shape(-2))), name);
    assert.equal(digestOf(shape(-1)), digestOf(shape(-1)), name);
  }
});

test("a result has one digest live, on replay and after a snapshot", () => {
  class ShopError extends Error {
    toJSON() {
      return { stack: this.stack };
    }
  }
  class None {
    toJSON() {}
  }
  const live = { error: new ShopError("Sold out.") };
  const replayed = { error: new ShopError("Sold out.") };
  assert.ok(digestsAgree(digestOf(live), digestOf(replayed)));
  assert.equal(digestOf(new None()), digestOf(readSeries(seriesOf([new None()]))[0]));
});

test("only a result of up to 1,000 values is small enough to copy, and a shared part counts each time", () => {
  const results = [Array(999).fill(0), Array(1000).fill(0), Array(100).fill(Array(100).fill(0)), [() => {}]];
  assert.deepEqual(
    results.map((result) => summaryOf(result).isSmall),
    [true, false, false, false],
  );
});

test("a result that throws when it is read is walked once", () => {
  let readCount = 0;
  const state = {
    get broken() {
      throw new Error(`Read ${++readCount}.`);
    },
  };
  for (const result of [state, state]) assert.ok(digestsAgree(digestOf(result), digestOf(1)));
  assert.equal(readCount, 1);
});

test("a large object that is returned again, or what cannot be encoded, agrees with any but a refusal", () => {
  let readCount = 0;
  const state = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`key${at}`, at]));
  const large = new Proxy(state, { ownKeys: (target) => Reflect.ownKeys(target, readCount++) });
  const cyclic = new Proxy([1], { get: (target, key) => Reflect.get(target, key, key === "0" && readCount++) });
  cyclic.push(cyclic);
  const deep = Array(50_000)
    .fill(0)
    .reduce((rest) => ({ rest }), null);
  assert.ok(!digestsAgree(digestOf(large), digestOf(1)));
  for (const result of [large, { large }, { large }, cyclic, cyclic, deep, () => {}, new WeakMap()]) {
    assert.ok(digestsAgree(digestOf(result), digestOf(1)) && !digestsAgree(digestOf(result), REFUSED));
  }
  assert.equal(readCount, 2, "the large object and the cyclic one are each walked once");
  const small = { last: 1 };
  digestOf([Array(997).fill(0), small]);
  assert.ok(!digestsAgree(digestOf(small), digestOf(1)));
});

test("for the last release, a value that would change is left out, and the others keep their order", () => {
  const values = ["a", "\ud83d", "\uffff", { amount: -0 }, Object.create(null), new Array(1), Buffer.of(1)];
  const { series, leftOut } = withoutEscapes(seriesOf(values));
  assert.deepEqual(
    [readSeries(series), leftOut],
    [
      ["a", "\uffff", {}, Buffer.of(1)],
      [1, 3, 5],
    ],
  );
});

test("for the last release, each random value is left out or comes back equal", () => {
  const withPrototypes = (value) => structuredClone(value);
  let [keptCount, leftOutCount] = [0, 0];
  for (let seed = 1; seed <= 1000; seed++) {
    const random = new Random(seed);
    const values = Array.from({ length: 4 }, () => draw(random, 2));
    const { series, leftOut } = withoutEscapes(seriesOf(values));
    const kept = values.filter((_, at) => !leftOut.includes(at));
    assert.deepEqual(withPrototypes(readSeries(series)), withPrototypes(kept), `seed ${seed}`);
    keptCount += kept.length;
    leftOutCount += leftOut.length;
  }
  assert.ok(keptCount > leftOutCount && leftOutCount > 0);
});

test("for the last release, an invalid date and the deepest Map are kept beside an escape", () => {
  const deep = Array.from({ length: 1000 }).reduce((inner) => new Map([[1, inner]]), 1);
  assert.deepEqual(withoutEscapes(seriesOf([new Date(Number.NaN), deep, -0])).leftOut, [2]);
});
