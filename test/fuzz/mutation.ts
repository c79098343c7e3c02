const EDGE_INTS = [
  0,
  1,
  -1,
  -2,
  127,
  128,
  255,
  256,
  65_535,
  2 ** 20 - 1,
  2 ** 20,
  2 ** 25 - 1,
  2 ** 30,
  2 ** 31 - 1,
  -(2 ** 31),
];
/** Path syntax, broken UTF-8, and msgpack's markers for what is long, nested or extended. */
const EDGE_BYTES = [
  0, 0x2f, 0x2e, 0x7f, 0x80, 0xff, 0xed, 0x91, 0xc0, 0xc1, 0xc6, 0xc7, 0xc9, 0xcb, 0xd3, 0xd4, 0xd6, 0xdb, 0xdd, 0xdf,
];

const spliced = (bytes, at, removed, added) =>
  Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);

function intBytes(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value | 0);
  return bytes;
}

function pieceOf(bytes, random) {
  const start = random.int(0, bytes.length);
  return bytes.subarray(start, start + random.int(1, 32));
}

const MUTATIONS = [
  (bytes, at, random) => spliced(bytes, at, 1, Buffer.of(bytes[at] ^ (1 << random.int(0, 7)))),
  (bytes, at, random) => spliced(bytes, at, 1, Buffer.of(bytes[at] + random.int(-4, 4))),
  (bytes, at, random) => spliced(bytes, at, 1, random.bytes(1)),
  (bytes, at, random) => spliced(bytes, at, 1, Buffer.of(random.pick(EDGE_BYTES))),
  (bytes, at, random) => spliced(bytes, at, 4, intBytes(random.pick(EDGE_INTS))),
  (bytes, at, random) => spliced(bytes, at, 5, Buffer.of(random.pick(EDGE_BYTES), ...intBytes(random.pick(EDGE_INTS)))),
  (bytes, at, random) => spliced(bytes, at, random.int(1, 16), Buffer.alloc(0)),
  (bytes, at, random) => spliced(bytes, at, 0, random.bytes(random.int(1, 8))),
  (bytes, at, random, other) => spliced(bytes, at, random.int(0, 32), pieceOf(other, random)),
  (bytes, at, random) => spliced(bytes, at, 0, Buffer.alloc(random.scale(1, 20_000), bytes[at])),
  (bytes, at) => bytes.subarray(0, at),
];

/** A changed copy. Pieces of `other` may be grafted in. */
export function mutate(original, random, other = original) {
  let bytes = Buffer.from(original);
  do bytes = random.pick(MUTATIONS)(bytes, random.int(0, Math.max(0, bytes.length - 1)), random, other);
  while (random.chance(0.35));
  return bytes;
}

/** The same list with one item mutated. */
export function mutateOne(items, random) {
  const index = random.int(0, items.length - 1);
  return items.with(index, mutate(items[index], random, random.pick(items)));
}

/** Feeds a wire as a network might, in pieces. */
export function trickle(wire, bytes, random) {
  for (let at = 0; at < bytes.length; ) {
    const length = random.chance(0.7) ? bytes.length : random.int(1, bytes.length);
    wire.feed(bytes.subarray(at, at + length));
    at += length;
  }
}
