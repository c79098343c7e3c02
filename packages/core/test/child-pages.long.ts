import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { Opcode, PAGE_NAMES_MAX } from "@pocketzoo/protocol";
import { create, multi, remove, request, seeded, Zoo } from "./harness.ts";

const page = (after, count) => request(Opcode.listChildren, (body) => body.string("/é").string(after).int(count));

/** Sends the changes in multis, and keeps `names` equal to the children of /é. */
function change(client, names, { created = [], deleted = [] }) {
  const steps = [...deleted.map((name) => remove(`/é/${name}`)), ...created.map((name) => create(`/é/${name}`))];
  for (let at = 0; at < steps.length; at += 1000) client.must(multi(steps.slice(at, at + 1000)));
  for (const name of deleted) names.delete(name);
  for (const name of created) names.add(name);
}

test("every page is of the children as they are now, whatever was read ahead", () => {
  for (let seed = 1; seed <= 3; seed++) {
    const { below, pick } = seeded(seed);
    const client = new Zoo().connect();
    const names = new Set();
    const someNames = (count) => [
      ...new Set(Array.from({ length: count }, () => `${pick(["a", "é", "\uf900"])}${below(20_000)}`)),
    ];
    client.must(create("/é"));
    change(client, names, { created: someNames(30_000) });
    for (let round = 0; round < 25; round++) {
      if (round === 15) {
        change(client, names, { deleted: [...names] });
        client.must(remove("/é"), create("/é"));
        change(client, names, { created: someNames(35_000) });
      }
      change(client, names, { deleted: someNames(pick([0, 0, 500])).filter((name) => names.has(name)) });
      change(client, names, { created: someNames(pick([0, 0, 500])).filter((name) => !names.has(name)) });
      const [after, count] = [pick(["", ...someNames(3)]), pick([1, 1000, PAGE_NAMES_MAX, PAGE_NAMES_MAX])];
      const expected = [...names].filter((name) => name > after).sort();
      const reply = client.send(page(after, count));
      assert.deepEqual(
        [reply.names, reply.hasMore],
        [expected.slice(0, count), expected.length > count],
        `seed ${seed}`,
      );
    }
  }
});

for (const [count, padding, passCount] of [
  [125_000, "", 2],
  [6000, "-".repeat(1000), 2],
]) {
  test(`listing ${count} names of ${padding.length + 5} letters takes ${passCount} passes, not one for each page`, () => {
    const zoo = new Zoo();
    const client = zoo.connect();
    const names = new Set();
    client.must(create("/é"));
    change(client, names, { created: Array.from({ length: count }, (_, n) => `${(n * 7919) % count}${padding}`) });
    const passes = mock.method(zoo.tree.state.store, "children");
    const listed = [];
    for (let hasMore = true; hasMore; ) {
      const reply = client.send(page(listed.at(-1) ?? "", PAGE_NAMES_MAX));
      listed.push(...reply.names);
      hasMore = reply.hasMore;
    }
    assert.deepEqual(listed, [...names].sort());
    assert.equal(passes.mock.callCount(), passCount);
  });
}

/** Counts the passes over 40,000 children. `readAll` reads four full pages of them with each reader in turn. */
function fourPages() {
  const zoo = new Zoo();
  const writer = zoo.connect();
  writer.must(create("/é"), create("/small"));
  change(writer, new Set(), { created: Array.from({ length: 40_000 }, (_, n) => `${100_000 + n}`) });
  const { store } = zoo.tree.state;
  const passes = mock.method(store, "children");
  return {
    connect: (count) => Array.from({ length: count }, () => zoo.connect()),
    passCount: () => passes.mock.calls.filter((call) => call.arguments[0] === store.find("/é")).length,
    readAll(readers, betweenPages = () => {}) {
      for (const after of ["", "109999", "119999", "129999"]) {
        for (const reader of readers)
          assert.equal(reader.send(page(after, PAGE_NAMES_MAX)).names.length, PAGE_NAMES_MAX);
        betweenPages();
      }
    },
  };
}

test("more readers than read-aheads do not evict each other", () => {
  const { connect, readAll, passCount } = fourPages();
  readAll(connect(5));
  assert.equal(passCount(), 4 + 4);
});

test("listings of other nodes do not evict a read-ahead", () => {
  const { connect, readAll, passCount } = fourPages();
  const [other] = connect(1);
  const small = request(Opcode.listChildren, (body) => body.string("/small").string("").int(PAGE_NAMES_MAX));
  readAll(connect(1), () => {
    for (let count = 0; count < 200; count++) assert.deepEqual(other.send(small).names, []);
  });
  assert.equal(passCount(), 1);
});

test("abandoned listings cost a later reader one more pass", () => {
  const { connect, readAll, passCount } = fourPages();
  for (const reader of connect(4)) reader.send(page("", PAGE_NAMES_MAX));
  readAll(connect(1));
  assert.equal(passCount(), 4 + 2);
});
