/** Sends one seeded workload to Pocketzoo and to Apache ZooKeeper 3.8, and throws at the first difference. */
import assert from "node:assert/strict";
import { inspect } from "node:util";
import { digestAclEntry } from "@pocketzoo/client";
import { type PeerOptions, startPeer } from "@pocketzoo/peer";
import { ErrorCode, Opcode, REQUEST_BYTES_MAX, Writer } from "@pocketzoo/protocol";
import { startZooKeeper } from "../../support/zookeeper.ts";
import { requestFrame } from "../support/raw.ts";
import { type Reply, Target } from "./target.ts";
import { CREDENTIALS, plainCreate, type Request, request, type WatchStyle, Workload } from "./workload.ts";

const STYLES: readonly WatchStyle[] = ["oneShot", "oneShot", "oneShot", "persistent", "recursive"];
const SUPER_SEAT = 0;
const SUPER_DIGEST = digestAclEntry("super", "secret").id;
const OPERATIONS_PER_ROOT = 1000;
const NEVER_MS = 2_000_000_000;
const SASL_USERS = { ann: "one" };
const PING = request(Opcode.ping);

/** A fresh pair of servers, set up alike unless `ourOptions` says otherwise. */
export async function startPair(ourOptions: PeerOptions = {}) {
  const zookeeper = await startZooKeeper({
    config: { forceSync: "no", minSessionTimeout: 50_000, maxSessionTimeout: 60_000 },
    properties: {
      "znode.container.checkIntervalMs": NEVER_MS,
      "zookeeper.DigestAuthenticationProvider.superDigest": SUPER_DIGEST,
    },
    saslUsers: SASL_USERS,
  });
  const peer = await startPeer({
    memory: true,
    clientPort: 0,
    minSessionTimeoutMs: 50_000,
    maxSessionTimeoutMs: 60_000,
    sweepIntervalMs: NEVER_MS,
    superDigest: SUPER_DIGEST,
    saslUsers: SASL_USERS,
    ...ourOptions,
  });
  await peer.ready();
  return {
    ourPort: peer.clientPort as number,
    theirPort: zookeeper.servers[0]?.port as number,
    close: () => Promise.all([peer.close(), zookeeper.close()]),
  };
}

/** Where 3.8 lacks a check that 3.9 makes, it gets the nearest request that has the check, and must refuse that too. */
function forVersion38(sent: Request, { code }: Reply): Request {
  if (sent.opcode === Opcode.exists && code === ErrorCode.noAuth) return { ...sent, opcode: Opcode.getData };
  if (sent.opcode === Opcode.checkWatches && code === ErrorCode.noWatcher) {
    return { ...sent, opcode: Opcode.removeWatches };
  }
  return sent;
}

/** In a multi, 3.8 answers a create2 as a create, without its Stat. */
function asVersion38(sent: Request, ours: Reply, theirs: Reply | undefined): Reply {
  if (!Array.isArray(ours.body) || !Array.isArray(theirs?.body)) return ours;
  const theirSteps = theirs.body;
  const body = ours.body.map((step, at) =>
    sent.stepOpcodes?.[at] === Opcode.create2 &&
    step.opcode === Opcode.create2 &&
    theirSteps[at]?.opcode === Opcode.create
      ? { ...step, opcode: Opcode.create, result: { path: step.result.path } }
      : step,
  );
  return { ...ours, body };
}

export class Comparison {
  operations = 0;
  events = 0;
  /** How often each opcode ended in each code. */
  readonly outcomes = new Map<string, number>();
  readonly #seed: number;
  readonly #ours: Target;
  readonly #theirs: Target;
  readonly #workload: Workload;

  constructor(seed: number, { ourPort, theirPort }: { ourPort: number; theirPort: number }) {
    this.#seed = seed;
    this.#ours = new Target(ourPort, true);
    this.#theirs = new Target(theirPort, false);
    this.#workload = new Workload(seed);
  }

  async run(operations: number): Promise<void> {
    try {
      for (const seat of STYLES.keys()) await this.#open(seat, "new");
      while (this.operations < operations) {
        await this.#moveToNewRoot();
        const until = Math.min(operations, this.operations + OPERATIONS_PER_ROOT);
        while (this.operations < until) await this.#step(this.#workload.below(STYLES.length));
      }
      await this.#gatherEvents();
    } finally {
      await Promise.all([this.#ours.close(), this.#theirs.close()]);
    }
  }

  async #moveToNewRoot(): Promise<void> {
    const root = `/run-${this.operations}`;
    const quota = `/zookeeper/quota${root}`;
    Object.assign(this.#workload, { root, created: [] });
    await this.#exchange(SUPER_SEAT, [
      ...[root, quota, `${quota}/a`].map((path) => plainCreate(path)),
      plainCreate(`${quota}/a/zookeeper_limits`, "count=5,bytes=-1"),
      plainCreate(`${quota}/a/zookeeper_stats`, "count=0,bytes=0"),
    ]);
  }

  async #step(seat: number): Promise<void> {
    const workload = this.#workload;
    const roll = workload.below(200);
    if (roll === 0) return this.#closeSession(seat);
    if (roll === 1) return this.#breakConnection(seat);
    if (roll < 6) return this.#authenticate(seat, workload.pick(CREDENTIALS));
    const length = workload.pick([1, 1, 2, 8]);
    const burst: Request[] = [];
    // ZooKeeper checks a write that closely follows a setACL against the old ACL or the new, as timing has it.
    while (burst.length < length && burst.at(-1)?.opcode !== Opcode.setAcl) {
      burst.push(workload.next(STYLES[seat] as WatchStyle));
    }
    return this.#exchange(seat, burst);
  }

  async #exchange(seat: number, requests: readonly Request[], eventOrder: "exact" | "any" = "exact"): Promise<void> {
    const ours = await this.#ours.exchange(seat, requests);
    const translated = requests.map((sent, at) => forVersion38(sent, ours[at] as Reply));
    const theirs = await this.#theirs.exchange(seat, translated);
    if (eventOrder === "any") for (const { events } of [...ours, ...theirs]) events.sort();
    for (const [at, sent] of requests.entries()) {
      const reply = ours[at] as Reply;
      this.#compare(asVersion38(sent, reply, theirs[at]), theirs[at], {
        seat,
        opcode: sent.opcode,
        sent: sent.summary,
      });
      const outcome = `${sent.opcode}:${reply.code}`;
      this.outcomes.set(outcome, (this.outcomes.get(outcome) ?? 0) + 1);
      this.events += reply.events.length;
      const { path } = (reply.body ?? {}) as { path?: string };
      if (sent.opcode !== Opcode.sync && path?.startsWith(`${this.#workload.root}/`)) this.#workload.created.push(path);
    }
  }

  async #open(seat: number, how: "new" | "resume" | "wrongPassword"): Promise<void> {
    const workload = this.#workload;
    const greeting = {
      timeoutMs: workload.pick([-1, 55_000, 99_000]),
      readOnly: workload.pick([undefined, false, true]),
    };
    const ours = await this.#ours.open(seat, how, greeting);
    this.#compare(ours, await this.#theirs.open(seat, how, greeting), { seat, how, greeting });
    if (seat === SUPER_SEAT && !ours.isClosed) await this.#authenticate(seat, "super:secret");
  }

  #authenticate(seat: number, credential: string): Promise<void> {
    return this.#exchange(seat, [request(Opcode.auth, ["int", 0], ["string", "digest"], ["string", credential])]);
  }

  /** The order in which one session's ephemerals go is not specified. */
  async #closeSession(seat: number): Promise<void> {
    await this.#gatherEvents();
    await this.#last(seat, requestFrame(1, Opcode.closeSession));
    await this.#open(seat, "resume");
    await this.#open(seat, "new");
    await this.#gatherEvents("any");
  }

  async #breakConnection(seat: number): Promise<void> {
    const fatal = this.#workload.pick([
      requestFrame(1, 999),
      requestFrame(1, Opcode.auth, new Writer().int(0).string("world").string("anyone").take()),
      new Writer().int(REQUEST_BYTES_MAX + 1).take(),
      new Writer().int(-2).take(),
      new Writer().int(3).raw(Buffer.alloc(3)).take(),
    ]);
    await this.#exchange(seat, [PING]);
    await this.#last(seat, fatal);
    if (this.#workload.below(2) === 0) await this.#open(seat, "wrongPassword");
    await this.#open(seat, "resume");
  }

  async #last(seat: number, bytes: Buffer): Promise<void> {
    const [ours, theirs] = await Promise.all([this.#ours.last(seat, bytes), this.#theirs.last(seat, bytes)]);
    for (const { events } of [...ours, ...theirs]) events.sort();
    this.#compare(ours, theirs, { seat, bytes });
  }

  async #gatherEvents(eventOrder?: "any"): Promise<void> {
    for (const seat of STYLES.keys()) await this.#exchange(seat, [PING], eventOrder);
  }

  #compare(ours: unknown, theirs: unknown, context: object): void {
    this.operations++;
    try {
      assert.deepEqual(ours, theirs);
    } catch (error) {
      const what = inspect(context, { depth: null, breakLength: Number.POSITIVE_INFINITY, compact: true });
      const where = `Seed ${this.#seed}, operation ${this.operations} differs (+ Pocketzoo, - ZooKeeper): ${what}`;
      throw new Error(`${where}\n${(error as Error).message}`);
    }
  }
}
