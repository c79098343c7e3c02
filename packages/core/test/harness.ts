import assert from "node:assert/strict";
import {
  ErrorCode,
  EventType,
  FrameSplitter,
  OPEN_ACL,
  Opcode,
  Reader,
  readAcl,
  readStat,
  readStrings,
  Writer,
  writeAcl,
  writeStrings,
} from "@pocketzoo/protocol";
import { DEFAULT_TREE_SETTINGS, isWriteOpcode, Planner, Tree, TreeLoader } from "../src/index.ts";

export const PASSWORD = Buffer.alloc(16, 7);

const nameIn = (table, value) => Object.keys(table).find((name) => table[name] === value);
const bytes = (data) => (data === null ? null : Buffer.from(data));

export function request(opcode, write = (_body) => {}) {
  const body = new Writer();
  write(body);
  return { opcode, body: body.take() };
}

export function create(path, { data = "", acl = OPEN_ACL, flags = 0, opcode = Opcode.create, ttlMs = -1 } = {}) {
  return request(opcode, (body) => {
    writeAcl(body.string(path).buffer(bytes(data)), acl);
    body.int(flags);
    if (opcode === Opcode.createTtl) body.longFromNumber(ttlMs);
  });
}

export function setAcl(path, acl, version = -1) {
  return request(Opcode.setAcl, (body) => {
    writeAcl(body.string(path), acl);
    body.int(version);
  });
}

export function multi(steps, opcode = Opcode.multi) {
  return request(opcode, (body) => {
    for (const step of steps) body.int(step.opcode).bool(false).int(-1).raw(step.body);
    body.int(-1).bool(true).int(-1);
  });
}

export function setWatches(zxid, ...lists) {
  return request(lists.length > 3 ? Opcode.setWatches2 : Opcode.setWatches, (body) => {
    body.long(zxid);
    for (const list of lists) writeStrings(body, list);
  });
}

export const withPath = (opcode, path) => request(opcode, (body) => body.string(path));
export const withInt = (opcode, path, value) => request(opcode, (body) => body.string(path).int(value));
export const read = (opcode, path, watch = false) => request(opcode, (body) => body.string(path).bool(watch));
export const get = (path, watch = false) => read(Opcode.getData, path, watch);
export const remove = (path, version = -1) => withInt(Opcode.delete, path, version);
export const check = (path, version) => withInt(Opcode.check, path, version);
export const set = (path, data, version = -1) =>
  request(Opcode.setData, (body) => body.string(path).buffer(bytes(data)).int(version));
export const container = (path) => create(path, { opcode: Opcode.createContainer, flags: 4 });
export const expiring = (path, ttlMs) => create(path, { opcode: Opcode.createTtl, flags: 5, ttlMs });

function readResults(reply) {
  const results = [];
  for (;;) {
    const [opcode, isDone, code] = [reply.int(), reply.bool(), reply.int()];
    if (isDone) return results;
    if (opcode === Opcode.error) assert.equal(reply.int(), code);
    results.push(opcode === Opcode.error ? nameIn(ErrorCode, code) : readBody(opcode, reply));
  }
}

function readBody(opcode, reply) {
  switch (nameIn(Opcode, opcode)) {
    case "create":
    case "sync":
      return { path: reply.string() };
    case "create2":
    case "createContainer":
    case "createTtl":
      return { path: reply.string(), stat: readStat(reply) };
    case "exists":
    case "setData":
    case "setAcl":
      return { stat: readStat(reply) };
    case "getData":
      return { data: reply.buffer()?.toString() ?? null, stat: readStat(reply) };
    case "getAcl":
      return { acl: readAcl(reply), stat: readStat(reply) };
    case "getChildren":
    case "getEphemerals":
      return { names: readStrings(reply).sort() };
    case "listChildren":
      return { names: readStrings(reply), hasMore: reply.bool() };
    case "getChildren2":
      return { names: readStrings(reply).sort(), stat: readStat(reply) };
    case "getAllChildrenNumber":
    case "addWatch":
      return { number: reply.int() };
    case "whoAmI":
      return { names: reply.list(() => `${reply.string()}:${reply.string()}`) };
    case "multi":
    case "multiRead":
      return { results: readResults(reply) };
    default:
      return {};
  }
}

export function newClient(sessionId, connectionId, identities = []) {
  return {
    sessionId,
    connectionId,
    identities,
    output: new Writer(),
    notifiedCount: 0,
    notified() {
      this.notifiedCount++;
    },
  };
}

/** Decodes a client's output: notifications, then the reply to `opcode` if one is given. */
export function receive(client, opcode = undefined) {
  const frames = new FrameSplitter(2 ** 30);
  frames.push(client.output.take());
  const events = [];
  let reply = {};
  for (let frame = frames.next(); frame; frame = frames.next()) {
    assert.deepEqual(reply, {}, "nothing follows the reply");
    const [xid, zxid, code] = [frame.int(), frame.long(), nameIn(ErrorCode, frame.int())];
    if (xid === -1) {
      const [type, state, path] = [frame.int(), frame.int(), frame.string()];
      assert.equal(state, 3);
      events.push(`${nameIn(EventType, type)} ${path}`);
    } else {
      reply = { xid, zxid, code, ...(code === "ok" ? readBody(opcode, frame) : {}) };
    }
    assert.equal(frame.remaining, 0);
  }
  assert.equal(client.notifiedCount, events.length);
  client.notifiedCount = 0;
  assert.equal("code" in reply, opcode !== undefined);
  return { ...reply, events };
}

/** A leader that commits each outcome as soon as it is planned. */
export class Zoo {
  timeMs = 1_800_000_000_000;
  connectionCount = 0;

  constructor(settings = {}, tree = new Tree({ ...DEFAULT_TREE_SETTINGS, ...settings })) {
    this.tree = tree;
    this.planner = new Planner(tree);
  }

  /** `plan` adds one outcome, or as many as `count` makes of its result. */
  commit(plan, client = undefined, xid = 1, count = (_result) => 1) {
    const [epoch, counter] = [this.tree.epoch || 1, this.tree.counter + 1];
    this.planner.begin(epoch, counter, this.timeMs);
    const result = plan(this.planner);
    this.tree.beginBatch(this.planner.finish(), epoch, counter);
    for (let left = count(result); left > 0; left--) this.tree.applyNext(client, xid);
    return result;
  }

  connect(...identities) {
    const connectionId = ++this.connectionCount;
    const sessionId = this.commit((planner) => planner.openSession(connectionId, 5000, PASSWORD));
    const client = newClient(sessionId, connectionId, identities);
    client.send = (message) => this.send(client, message);
    client.code = (message) => client.send(message).code;
    client.must = (...messages) => {
      for (const message of messages) assert.equal(client.code(message), "ok");
    };
    client.events = () => receive(client).events;
    return client;
  }

  send(client, { opcode, body }) {
    const copy = Buffer.from(body);
    if (isWriteOpcode(opcode)) this.commit((planner) => planner.plan(client, opcode, new Reader(copy)), client);
    else this.tree.answer(client, 1, opcode, new Reader(copy));
    // Whatever kept a view into the request now shows garbage.
    copy.fill(0xee);
    return receive(client, opcode);
  }

  sweep(countMax = 100) {
    return this.commit((planner) => planner.sweep(countMax), undefined, 0, Number);
  }
}

export function slicesOf(snapshot) {
  const slices = [];
  for (let slice = snapshot.next(); slice; slice = snapshot.next()) slices.push(slice);
  return slices;
}

export function load(slices, settings = DEFAULT_TREE_SETTINGS) {
  const loader = new TreeLoader(settings);
  for (const slice of slices) {
    const copy = slice.map((field) => (field instanceof Uint8Array ? new Uint8Array(field) : field));
    loader.add(copy);
    for (const field of copy) if (field instanceof Uint8Array) field.fill(0xee);
  }
  return loader.finish();
}

/** All that is replicated, in a form that `deepEqual` can compare. */
export function contents(tree) {
  return {
    counters: [tree.epoch, tree.counter, tree.nodeCount, tree.ephemeralCount, tree.dataBytes, tree.bytes],
    nodes: [...tree.nodes()].sort((a, b) => (a.path < b.path ? -1 : 1)),
    sessions: [...tree.sessions.values()]
      .sort((a, b) => a.id - b.id)
      .map((session) => ({ ...session, ephemerals: tree.ephemerals(session.id).sort() })),
  };
}

export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  return { below, pick: (items) => items[below(items.length)] };
}
