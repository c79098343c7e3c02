/** Watches every peer from the inside, and holds it to ZAB's invariants after each step. */
import { crc32 } from "node:zlib";
import type { Session } from "@pocketzoo/client";
import type { Tree } from "@pocketzoo/core";
import { inspect, readManifest } from "@pocketzoo/storage";
import { type Entry, epochOf, formatZxid, hasQuorum, type Message, type Stored, type Work } from "@pocketzoo/zab";
import { demand } from "../history/check.ts";
import type { Cluster } from "./cluster.ts";
import type { Machine } from "./machine.ts";

/** Reading a whole disk or tree at every step would make a run many times slower. Rare messages are always checked. */
const ACK_CHECK_SHARE = 0.1;
const DIGEST_EVERY = 16n;

interface Durable {
  diskId: string;
  acceptedEpoch: number;
  currentEpoch: number;
  lastZxid: bigint;
}

const durableOf = ({ record, entries, checkpoint }: Stored): Durable => ({
  ...record,
  lastZxid: entries.at(-1)?.zxid ?? checkpoint.zxid,
});

export function digest(tree: Tree) {
  const lines = [...tree.sessions.values()].map(
    (session) => `${session.id} ${session.timeoutMs} ${session.connectionId} ${session.password}`,
  );
  for (const { path, data, stat, sequence, kind, acl } of tree.nodes()) {
    lines.push(`${path} ${data} ${Object.values(stat)} ${sequence} ${kind} ${acl.length}`);
  }
  return crc32(lines.sort().join("\n"));
}

export class Checker {
  /** The last zxid that anyone has delivered. */
  committed = 0n;
  /** Clients' sessions, to ask for their leases. */
  readonly sessions = new Map<number, Session>();
  /** Sessions that are being ended by force. */
  readonly condemned = new Set<number>();
  /** A disk has gone back in a way that its own peer cannot notice. */
  expectsRollback = false;
  readonly #cluster: Cluster;
  #isStopped = false;
  readonly #leaders = new Map<string, number>();
  readonly #proposed = new Map<string, string>();
  readonly #successors = new Map<bigint, bigint>();
  readonly #digests = new Map<bigint, number>();
  readonly #durable = new Map<Machine, { disk: unknown; version: number; state: Durable | undefined }>();
  /** What wiped and damaged disks held at their end. An acknowledgement from one may still be on its way. */
  readonly #retired = new Map<string, Durable>();
  /** The same for disks that live on as a copy, under another id. */
  readonly #copied = new Map<string, Durable>();
  readonly #formerDiskIds = new Map<Machine, string[]>();
  /** The most that each disk has told others. */
  readonly #promised = new Map<string, { acceptedEpoch: number; currentEpoch: number }>();
  readonly #diskIds = new Map<Machine, string>();
  /** Given up in a founding, or with one that failed. A crash may undo that. */
  readonly #givenUpIds = new Set<string>();
  readonly #ensembleIds = new Set<string>();
  /** More than an ensemble's first entry was delivered. Until then a founding may be withdrawn. */
  #hasWrites = false;
  #liveSessionIds = new Set<number>();
  readonly #endedSessionIds = new Set<number>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** For a story that goes on past what is promised. */
  stop() {
    this.#isStopped = true;
  }

  isRetired(diskId: string) {
    return this.#retired.has(diskId);
  }

  /** A disk that is neither lost nor doubted. */
  mayVote(diskId: string) {
    return !this.#retired.has(diskId) && !this.#copied.has(diskId) && !this.#givenUpIds.has(diskId);
  }

  diskIdOf(machine: Machine) {
    return this.#diskIds.get(machine);
  }

  /** The ids that its data had before it was copied. */
  formerDiskIds(machine: Machine) {
    return this.#formerDiskIds.get(machine) ?? [];
  }

  copied(machine: Machine) {
    const state = this.#durableState(machine);
    if (state) this.#copied.set(state.diskId, state);
    if (state) this.#formerDiskIds.set(machine, [...this.formerDiskIds(machine), state.diskId]);
    this.#diskIds.delete(machine);
  }

  retire(machine: Machine) {
    const state = this.#durableState(machine);
    for (const diskId of state ? [state.diskId, ...this.formerDiskIds(machine)] : []) this.#retired.set(diskId, state);
    this.#formerDiskIds.delete(machine);
    this.#diskIds.delete(machine);
  }

  started(machine: Machine, stored: Stored) {
    if (this.#isStopped) return;
    const { record } = stored;
    const former = this.#diskIds.get(machine) ?? record.diskId;
    demand(
      former === record.diskId || this.#givenUpIds.has(record.diskId),
      "a crash is never taken for damage",
      machine.host,
    );
    this.#givenUpIds.delete(record.diskId);
    demand(this.mayVote(record.diskId) || this.expectsRollback, "damage and copies are detected", machine.host);
    const promised = this.#promised.get(record.diskId) ?? record;
    const kept = record.acceptedEpoch >= promised.acceptedEpoch && record.currentEpoch >= promised.currentEpoch;
    demand(kept || this.expectsRollback, "promises outlive a restart", machine.host, promised, record);
    this.#diskIds.set(machine, record.diskId);
    machine.isDamaged = false;
    const durable = this.#durableState(machine);
    demand(
      durable?.lastZxid === durableOf(stored).lastZxid,
      "what recovery found is durable",
      durable,
      durableOf(stored),
    );
  }

  observe(machine: Machine) {
    const { zab } = machine.logic.replicator;
    const takeWork = zab.takeWork.bind(zab);
    zab.takeWork = () => {
      if (this.#isStopped) return takeWork();
      this.checkState(machine, zab.delivered.zxid % DIGEST_EVERY === 0n);
      const work = takeWork();
      this.#followDiskId(machine);
      this.#checkWork(machine, work);
      const alarm = work.reports.find((each) => each.isRollback || ["diverged", "superseded"].includes(each.kind));
      demand(!alarm || this.expectsRollback, "no peer is suspected without cause", machine.host, alarm);
      return work;
    };
  }

  /** Between turns, when the tree has applied all that was delivered. */
  checkState({ logic, host }: Machine, wantsDigest: boolean) {
    const {
      tree,
      replicator: { zab },
    } = logic;
    const { zxid } = zab.delivered;
    // An installed snapshot reaches the tree with the next work.
    if (zxid !== logic.replicator.applied.zxid) return;
    if (tree && zxid === this.committed) this.#checkSessions(tree);
    if (!wantsDigest || logic.digested === zxid) return;
    logic.digested = zxid;
    const found = tree ? digest(tree) : logic.digest();
    demand((this.#digests.get(zxid) ?? found) === found, "equal zxids mean equal states", host, formatZxid(zxid));
    this.#digests.set(zxid, found);
  }

  #followDiskId(machine: Machine) {
    const [former, { diskId }] = [this.#diskIds.get(machine), machine.logic.replicator.zab.record];
    if (former === diskId) return;
    this.#givenUpIds.add(former);
    this.#formerDiskIds.set(machine, [...this.formerDiskIds(machine), former]);
    this.#diskIds.set(machine, diskId);
  }

  #checkSessions(tree: Tree) {
    for (const id of this.#liveSessionIds) {
      if (tree.sessions.has(id)) continue;
      this.#liveSessionIds.delete(id);
      this.#endedSessionIds.add(id);
      const leftMs = this.sessions.get(id)?.leaseLeftMs() ?? 0;
      demand(leftMs <= 0 || this.condemned.has(id), "a session outlives its lease", id, leftMs);
    }
    for (const id of tree.sessions.keys()) {
      demand(!this.#endedSessionIds.has(id), "an ended session never returns", id);
      this.#liveSessionIds.add(id);
    }
  }

  #checkWork(machine: Machine, work: Work) {
    const { zab } = machine.logic.replicator;
    const isLeader = zab.leader === zab.id;
    const { id: ensembleId, sources = [] } = zab.record.ensemble ?? {};
    // An entry belongs to the ensemble that it was made in, which may be one that this was founded from.
    const keyOf = (value: bigint | number) =>
      `${(typeof value === "bigint" && sources.find(({ lastZxid }) => value <= lastZxid)?.id) || ensembleId} ${value}`;
    const print = ({ previous, payload, membership }: Entry) =>
      `${previous} ${payload && crc32(payload)} ${JSON.stringify(membership?.seats)}`;

    if (isLeader && zab.establishedEpoch !== undefined) {
      const leader = this.#leaders.get(keyOf(zab.establishedEpoch)) ?? machine.id;
      demand(leader === machine.id, "an epoch has one leader", zab.establishedEpoch, leader, machine.id);
      this.#leaders.set(keyOf(zab.establishedEpoch), machine.id);
    }
    for (const entry of work.writes.flatMap((write) => (write.kind === "append" ? write.entries : []))) {
      const known = this.#proposed.get(keyOf(entry.zxid));
      const isProposer = this.#leaders.get(keyOf(epochOf(entry.zxid))) === machine.id;
      demand(
        known ? known === print(entry) : isProposer,
        "a zxid has one payload, from its epoch's leader",
        machine.host,
        entry,
      );
      this.#proposed.set(keyOf(entry.zxid), print(entry));
    }
    for (const { message } of work.sends) this.#checkBacking(machine, message);
    for (const delivery of work.deliveries) {
      if (delivery.kind !== "entry") continue;
      demand(
        this.#proposed.get(keyOf(delivery.entry.zxid)) === print(delivery.entry),
        "what is delivered was proposed",
        delivery.entry,
      );
      this.#checkDelivery(machine, delivery.entry);
    }
  }

  /** One successor per entry means one history: prefix consistency, agreement, total order and primary order. */
  #checkDelivery(machine: Machine, { zxid, previous }: Entry) {
    const { zab } = machine.logic.replicator;
    const { id, sources = [] } = zab.record.ensemble;
    const isKnown = this.#ensembleIds.size === 0 || [{ id }, ...sources].some((each) => this.#ensembleIds.has(each.id));
    demand(isKnown || !this.#hasWrites, "an ensemble is founded only from the data of the first", machine.host);
    if (!isKnown) this.#successors.clear();
    this.#hasWrites ||= previous > 0n;
    this.#ensembleIds.add(id);
    const successor = this.#successors.get(previous) ?? zxid;
    demand(
      successor === zxid,
      "all peers deliver one history",
      machine.host,
      ...[previous, successor, zxid].map(formatZxid),
    );
    this.#successors.set(previous, zxid);
    if (zxid <= this.committed) return;
    this.committed = zxid;
    if (!this.#cluster.world.random.chance(ACK_CHECK_SHARE)) return;
    const disks = [
      ...this.#retired.values(),
      ...this.#copied.values(),
      ...this.#cluster.machines.map((each) => this.#durableState(each)),
    ];
    const holds = (_: number, diskId: string) => disks.some((disk) => disk?.lastZxid >= zxid && disk.diskId === diskId);
    const isHeld = this.#cluster.memberships().some((membership) => hasQuorum(membership, holds));
    demand(isHeld, "a commit is on a quorum's disks", formatZxid(zxid), disks);
  }

  #checkBacking(machine: Machine, message: Message) {
    const { record } = machine.logic.replicator.zab;
    const promised = this.#promised.get(record.diskId) ?? { acceptedEpoch: 0, currentEpoch: 0 };
    this.#promised.set(record.diskId, promised);
    const backed = (holds: (durable: Durable) => boolean) => {
      const durable = this.#durableState(machine);
      demand(holds(durable), "a message is backed by what would survive a power cut", machine.host, message, durable);
    };
    if (message.type === "leaderInfo" || message.type === "ackEpoch") {
      promised.acceptedEpoch = record.acceptedEpoch;
      backed(({ acceptedEpoch }) => acceptedEpoch >= record.acceptedEpoch);
    }
    if (message.type === "ackEpoch") backed(({ lastZxid }) => lastZxid === message.position.lastZxid);
    if (message.type !== "ack" || !message.isSynced) return;
    const isFirst = promised.currentEpoch < record.currentEpoch;
    promised.currentEpoch = record.currentEpoch;
    if (!isFirst && !this.#cluster.world.random.chance(ACK_CHECK_SHARE)) return;
    // A sole voter can acknowledge its old leader and choose an epoch of its own in one turn.
    const epoch =
      machine.logic.replicator.zab.leader === machine.logic.replicator.zab.id
        ? record.currentEpoch
        : record.acceptedEpoch;
    backed(({ lastZxid, currentEpoch }) => lastZxid >= message.zxid && currentEpoch === epoch);
  }

  #durableState(machine: Machine) {
    const { disk, isDamaged } = machine;
    if (isDamaged) return undefined;
    const known = this.#durable.get(machine);
    if (known?.disk === disk && known.version === disk.version) return known.state;
    const copy = disk.durableCopy();
    const manifest = readManifest(copy);
    const state = manifest && durableOf(inspect(copy, manifest, () => {}).stored);
    this.#durable.set(machine, { disk, version: disk.version, state });
    return state;
  }
}
