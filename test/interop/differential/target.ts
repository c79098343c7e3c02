/** One server under test. It decodes replies, and replaces identifiers and times by what must hold of them. */
import assert from "node:assert/strict";
import { type Acl, Opcode, type Reader, readAcl, readStat, readStrings, Xid } from "@pocketzoo/protocol";
import { type Greeting, RawConnection, requestFrame } from "../support/raw.ts";
import type { Request } from "./workload.ts";

export interface Reply {
  /** Notifications that came before the reply, in order. */
  events: string[];
  xid?: number;
  zxid?: number;
  code: number | "closed";
  body?: unknown;
  surplusBytes?: number;
}

interface Seat {
  connection: RawConnection;
  sessionId: bigint;
  password: Buffer;
}

/** ZooKeeper expands `auth` in the order of a hash set. Entries of other schemes keep their places. */
function withDigestsSorted(acl: Acl): unknown[] {
  const digests = acl.filter(({ scheme }) => scheme === "digest").map(({ permissions, id }) => `${permissions} ${id}`);
  digests.sort();
  return acl.map((entry) => (entry.scheme === "digest" ? [entry.permissions, digests.shift()] : entry));
}

export class Target {
  readonly #port: number;
  readonly #isPocketzoo: boolean;
  readonly #seats: Seat[] = [];
  readonly #sessionNumbers = new Map([[0n, 0]]);
  /** A zxid's number counts from the first reply's, leaving out those that only Pocketzoo spends. */
  readonly #zxidNumbers = new Map<bigint, number>();
  readonly #timeByZxid = new Map([[0n, 0]]);
  readonly #replyZxids: bigint[] = [];
  readonly #startedAtMs = Date.now();
  #firstZxid: bigint | undefined;
  #spentZxids = 0;
  #xid = 0;

  constructor(port: number, isPocketzoo: boolean) {
    this.#port = port;
    this.#isPocketzoo = isPocketzoo;
  }

  /** Gives a seat a new connection, with a new session or its last one. A refused seat must be opened again. */
  async open(seat: number, how: "new" | "resume" | "wrongPassword", greeting: Greeting) {
    const last = this.#seats[seat];
    const key = { sessionId: last?.sessionId, password: how === "resume" ? last?.password : Buffer.alloc(16, 7) };
    const connection = new RawConnection(this.#port);
    const welcome = await connection.greet(how === "new" ? greeting : { ...greeting, ...key });
    await last?.connection.close();
    assert.ok(welcome, "the handshake got no reply");
    if (how !== "new" && this.#isPocketzoo) this.#spentZxids++;
    if (how === "new") this.#sessionNumbers.set(welcome.sessionId, this.#sessionNumbers.size);
    const isClosed = welcome.sessionId === 0n && (await connection.next()) === undefined;
    if (!isClosed) this.#seats[seat] = { ...welcome, connection };
    const password = welcome.password.some(Boolean) ? welcome.password.length : "zeros";
    return { ...welcome, sessionId: this.#sessionNumbers.get(welcome.sessionId), password, isClosed };
  }

  /** Sends all the requests at once. */
  async exchange(seat: number, requests: readonly Request[]): Promise<Reply[]> {
    const { connection } = this.#seats[seat] as Seat;
    const recentZxid = (age: number) => this.#replyZxids.at(-1 - age) ?? 0n;
    connection.send(
      Buffer.concat(requests.map((each) => requestFrame(++this.#xid, each.opcode, each.encode(recentZxid)))),
    );
    const replies: Reply[] = [];
    for (const { opcode } of requests) replies.push(await this.#reply(connection, opcode, replies.length > 0));
    return replies;
  }

  /** Sends these bytes, and gathers what comes until the server closes the connection. */
  async last(seat: number, bytes: Buffer): Promise<Reply[]> {
    const { connection } = this.#seats[seat] as Seat;
    connection.send(bytes);
    const replies: Reply[] = [];
    while (replies.at(-1)?.code !== "closed") replies.push(await this.#reply(connection, Opcode.error));
    return replies;
  }

  async close(): Promise<void> {
    await Promise.all(this.#seats.map(({ connection }) => connection.close()));
  }

  async #reply(connection: RawConnection, opcode: number, isInBurst = false): Promise<Reply> {
    const events: string[] = [];
    for (;;) {
      const frame = await connection.next();
      if (!frame) return { events, code: "closed" };
      const [xid, rawZxid, code] = [frame.int(), frame.long(), frame.int()];
      if (xid === Xid.notification) {
        events.push(`${code} ${frame.int()} ${frame.int()} ${frame.string()}`);
        continue;
      }
      // A sync takes a zxid only if it is malformed, or behind a write that is still pending.
      const tookZxid = code !== 0 || (isInBurst && rawZxid - this.#replyZxids.at(-1) === 1n);
      if (opcode === Opcode.sync && this.#isPocketzoo && tookZxid) this.#spentZxids++;
      // Where ZooKeeper sends 0 or -1 for want of a zxid, Pocketzoo sends the real one.
      const hasZxid = opcode !== Opcode.auth && (opcode !== Opcode.error || code === 0);
      const zxid = hasZxid ? this.#note(rawZxid) : undefined;
      const body = code === 0 ? this.#body(opcode, frame) : undefined;
      return { events, xid, zxid, code, body, surplusBytes: frame.remaining };
    }
  }

  #note(zxid: bigint): number {
    this.#firstZxid ??= zxid;
    this.#replyZxids.push(zxid);
    const number = Number(zxid - this.#firstZxid) - this.#spentZxids;
    if (!this.#zxidNumbers.has(zxid)) this.#zxidNumbers.set(zxid, number);
    return number;
  }

  #body(opcode: number, body: Reader): unknown {
    switch (opcode) {
      case Opcode.create:
      case Opcode.sync:
        return { path: body.string() };
      case Opcode.create2:
      case Opcode.createContainer:
      case Opcode.createTtl:
        return { path: body.string(), stat: this.#stat(body) };
      case Opcode.exists:
      case Opcode.setData:
      case Opcode.setAcl:
        return { stat: this.#stat(body) };
      case Opcode.getData:
        return { data: body.string(), stat: this.#stat(body) };
      case Opcode.getAcl:
        return { acl: withDigestsSorted(readAcl(body)), stat: this.#stat(body) };
      case Opcode.getChildren:
      case Opcode.getEphemerals:
        return { names: readStrings(body).sort() };
      case Opcode.getChildren2:
        return { names: readStrings(body).sort(), stat: this.#stat(body) };
      case Opcode.getAllChildrenNumber:
      case Opcode.addWatch:
        return { number: body.int() };
      case Opcode.whoAmI:
        return { identities: body.list(() => `${body.string()}:${body.string()}`)?.sort() };
      case Opcode.multi:
      case Opcode.multiRead:
        return this.#steps(body);
      default:
        return {};
    }
  }

  #steps(body: Reader): unknown[] {
    const steps: unknown[] = [];
    for (;;) {
      const [opcode, isDone, code] = [body.int(), body.bool(), body.int()];
      if (isDone) return [...steps, { opcode, code }];
      steps.push({ opcode, code, result: opcode === Opcode.error ? body.int() : this.#body(opcode, body) });
    }
  }

  #stat(body: Reader) {
    const stat = readStat(body);
    const zxid = (raw: bigint) => (raw === 0n ? "none" : (this.#zxidNumbers.get(raw) ?? `unseen ${raw}`));
    return {
      ...stat,
      czxid: zxid(stat.czxid),
      mzxid: zxid(stat.mzxid),
      pzxid: zxid(stat.pzxid),
      ctime: this.#time(stat.czxid, stat.ctime),
      mtime: this.#time(stat.mzxid, stat.mtime),
      ephemeralOwner: this.#sessionNumbers.get(stat.ephemeralOwner) ?? `unseen ${stat.ephemeralOwner}`,
    };
  }

  /** A zxid has one time, which lies within the run. */
  #time(zxid: bigint, timeMs: number): string {
    const isPlausible = timeMs >= this.#startedAtMs && timeMs <= Date.now();
    if (!this.#timeByZxid.has(zxid) && isPlausible) this.#timeByZxid.set(zxid, timeMs);
    return this.#timeByZxid.get(zxid) === timeMs ? "its zxid's time" : `the stray time ${timeMs}`;
  }
}
