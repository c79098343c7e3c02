import { randomUUID } from "node:crypto";
import { doubted, hasDoubt, liftDoubt, undoFounding } from "./disks/doubt.ts";
import { isBehind } from "./disks/witness.ts";
import { invariant } from "./invariant.ts";
import { DEFAULT_LIMITS, type Limits, type Room } from "./limits.ts";
import { Compaction } from "./log/compaction.ts";
import { reaches } from "./log/lineage.ts";
import type { Checkpoint, EpochRecord, Sighting, Stored } from "./log/stored.ts";
import type { EnsembleRecord } from "./membership/ensemble.ts";
import type { DiskId, Member, Membership, PeerId } from "./membership/membership.ts";
import type { LivePeers } from "./membership/reconfiguration.ts";
import type { Message, Notice } from "./messages.ts";
import { Election, NO_BALLOT } from "./roles/election.ts";
import { Follower } from "./roles/follower.ts";
import { type ReconfigurationProblem, ZabLeader } from "./roles/leader.ts";
import { ZabState } from "./state.ts";
import { type SnapshotSource, Work } from "./work.ts";
import { earlier, type Position, type Zxid } from "./zxid.ts";

export interface ZabOptions {
  readonly id: PeerId;
  readonly stored: Stored;
  /** Called when the application has applied every delivery so far. */
  readonly openSnapshot: () => SnapshotSource;
  /** For a follower. One that is given none stays out of sync, and each turn asks again. Default: `openSnapshot`. */
  readonly openSnapshotFor?: (follower: PeerId) => SnapshotSource | undefined;
  /** Asked before each vote, and before the peer starts to lead or follow. Default: always. */
  readonly mayTakePart?: () => boolean;
  readonly limits?: Limits;
  /** For a disk that comes to be doubted. Default: a random UUID. */
  readonly newDiskId?: () => DiskId;
}

/** A peer is looking until it is in sync with an established leader. */
export type Role = "looking" | "leading" | "following" | "observing";

const NEWS = ["attempt", "state", "isCandidate", "vote"] as const;

/** Little is kept of what every peer holds. Entries that live long cost V8 a full collection every few megabytes. */
const HELD_TAIL_SHARE = 1 / 64;
const NO_LEARNERS: ZabLeader["learners"] = new Map();

interface Link {
  silentTicks: number;
  notice: Notice | undefined;
  /** Its attempt to lead that this peer will not follow. A stale one is tried again after a tick. */
  refusal?: { readonly attempt: number; readonly conflict: "stale" | "diverged" } | undefined;
}

function isRefused({ refusal, notice }: Link): boolean {
  return refusal !== undefined && refusal.attempt === notice?.attempt;
}

/**
 * One peer of ZooKeeper Atomic Broadcast. It does no I/O and reads no clock: the host feeds it links, messages, ticks
 * and disk confirmations, and then calls `takeWork` for what to persist, send and deliver.
 */
export class Zab {
  readonly #replica: ZabState;
  readonly #mayTakePart: () => boolean;
  readonly #compaction: Compaction;
  readonly #links = new Map<PeerId, Link>();
  readonly #newDiskId: () => DiskId;
  #state: Election | ZabLeader | Follower;
  #attempt = 0;
  /** What every linked peer was last told, or undefined when a notice is due regardless. */
  #announced: Notice | undefined;
  #isHeartbeatDue = false;
  #ticks = 0;

  constructor(options: ZabOptions) {
    const { id, stored, openSnapshot, openSnapshotFor = openSnapshot, limits = DEFAULT_LIMITS } = options;
    this.#newDiskId = options.newDiskId ?? randomUUID;
    this.#mayTakePart = options.mayTakePart ?? (() => true);
    this.#replica = new ZabState(id, limits, stored, openSnapshot, openSnapshotFor);
    this.#compaction = new Compaction(this.#replica);
    this.#state = new Election(this.#replica);
  }

  get id(): PeerId {
    return this.#replica.id;
  }

  get position(): Position {
    return this.#replica.position;
  }

  /** It holds nothing that was written in the ensemble that it is bound to, if any. */
  get isEmpty(): boolean {
    return this.#replica.isEmpty;
  }

  get isEligible(): boolean {
    return this.#replica.isEligible;
  }

  get isRecordDurable(): boolean {
    return this.#replica.isRecordDurable;
  }

  get sightings(): readonly Sighting[] {
    return this.#replica.witness.sightings;
  }

  /** It changes only in `takeWork`, `receive` and `linkDown`, and presumes that all deliveries were applied. */
  get role(): Role {
    const state = this.#state;
    if (state instanceof Election) return "looking";
    const membership = this.#replica.deliveredMembership;
    if (state.servesFrom === undefined || this.delivered.zxid < state.servesFrom || !membership) return "looking";
    if (state instanceof ZabLeader) return "leading";
    return membership.seats.some(({ id }) => id === this.#replica.id) ? "following" : "observing";
  }

  /** The peer that this one follows or tries to, itself included. */
  get leader(): PeerId | undefined {
    if (this.#state instanceof Election) return undefined;
    return this.#state instanceof ZabLeader ? this.#replica.id : this.#state.leader;
  }

  /** Rises whenever the peer starts to look, lead or follow. */
  get attempt(): number {
    return this.#attempt;
  }

  get record(): EpochRecord {
    return this.#replica.record;
  }

  /** The latest membership in the history, committed or not. */
  get membership(): Membership | undefined {
    return this.#replica.membership;
  }

  /** Ahead of `delivered` while this peer's own disk is behind a quorum's. */
  get committed(): Zxid {
    return this.#replica.history.committed;
  }

  get delivered(): Checkpoint {
    return this.#replica.history.delivered;
  }

  /** The size of the latest snapshot. */
  get snapshotBytes(): number {
    return this.#replica.snapshotBytes;
  }

  /** A leader that lacks entries which this peer knows to be committed. */
  get divergedLeader(): PeerId | undefined {
    return [...this.#links].find(([, link]) => isRefused(link) && link.refusal?.conflict === "diverged")?.[0];
  }

  /** The latest notice of every linked peer, and of this one. */
  notices(): Map<PeerId, Notice> {
    const notices = new Map([[this.#replica.id, this.#notice()]]);
    for (const [peer, { notice }] of this.#links) if (notice) notices.set(peer, notice);
    return notices;
  }

  isForeign({ ensembleId }: Notice): boolean {
    return ensembleId !== null && ensembleId !== (this.record.ensemble?.id ?? ensembleId);
  }

  /** False if this history went another way before `zxid`, as when it was founded from older data. */
  hasReached(zxid: Zxid): boolean {
    return reaches(this.#replica.lineage(), zxid);
  }

  /** A new link replaces any older one to that peer. */
  linkUp(peer: PeerId): void {
    this.linkDown(peer);
    this.#links.set(peer, { silentTicks: 0, notice: undefined });
    this.#announced = undefined;
  }

  /** Messages not yet handed out go with the link: on the next one they would follow a gap. */
  linkDown(peer: PeerId): void {
    if (!this.#links.delete(peer)) return;
    const { sends } = this.#replica.work;
    sends.splice(0, sends.length, ...sends.filter(({ to }) => to !== peer));
    if (this.#state instanceof ZabLeader) this.#state.dismiss(peer);
    else if (this.leader === peer) this.#look(`the link to leader ${peer} broke`);
  }

  /** Bytes arrived from `peer`. A large message on a slow link is not silence. */
  heardFrom(peer: PeerId): void {
    const link = this.#links.get(peer);
    if (link) link.silentTicks = 0;
  }

  receive(from: PeerId, message: Message): void {
    const link = this.#links.get(from);
    if (!link) return;
    link.silentTicks = 0;
    const state = this.#state;
    switch (message.type) {
      case "notice":
        this.#receiveNotice(from, link, message);
        break;
      case "followerInfo":
      case "ackEpoch":
      case "ack":
        if (state instanceof ZabLeader) state.receive(from, message);
        break;
      default:
        if (!(state instanceof Follower) || state.leader !== from) break;
        state.receive(message);
        if (state.isReceivingSnapshot) this.#compaction.cancel();
    }
  }

  /** Time is counted in ticks, so a peer that was itself paused does not blame the others for the silence. */
  tick(): void {
    this.#replica.tick();
    this.#isHeartbeatDue = true;
    const countsIdleLinks = ++this.#ticks % this.#replica.limits.idleLinkTicks === 0;
    if (countsIdleLinks) this.#announced = undefined;
    if (!(this.#state instanceof Follower)) this.#state.tick();
    const isSyncing = this.#state instanceof Follower && this.role === "looking";
    for (const [peer, link] of this.#links) {
      if (link.refusal?.conflict === "stale") link.refusal = undefined;
      // Until it is in sync, a follower cannot tell which links the others count as idle.
      const mayBeIdle = this.#isIdleLink(peer, link) || (isSyncing && link.notice?.state === "following");
      if (mayBeIdle && !countsIdleLinks) continue;
      if (++link.silentTicks > this.#replica.limits.failureTicks) this.#drop(peer);
    }
  }

  /** For a host whose leader gives out the ids. Votes belong to disks, so a wrong id costs only liveness. */
  setId(id: PeerId): void {
    this.#restart("it has a new id");
    this.#replica.id = id;
    this.#replica.updateRecord({ peerId: id });
  }

  /** Gives up this disk's vote, and keeps its data. The links go too, since the others must check where a copy runs. */
  doubt(reason: string, isRollback = false): void {
    this.#replica.updateRecord(doubted(this.record, this.#newDiskId()));
    if (this.record.ensemble) this.#replica.work.reports.push({ kind: "doubted", reason, isRollback });
    this.#restart("its disk is doubted");
  }

  /** Doubts this disk if `witness` has seen it further on. Returns whether it has. */
  checkSightings(sightings: readonly Sighting[], witness: string): boolean {
    const { progress, record } = this.#replica;
    const isRolledBack = sightings.some((seen) => seen.diskId === record.diskId && isBehind(progress, seen));
    if (isRolledBack) this.doubt(`it was rolled back, and ${witness} has seen it further on`, true);
    return isRolledBack;
  }

  /** Gives this disk its ensemble: a new one, or one founded from data that includes this disk's. */
  bind(ensemble: EnsembleRecord): void {
    const { record } = this;
    invariant(!record.ensemble || record.doubt, "a disk gives up its vote in one ensemble before it joins another");
    this.#look("it joins a new ensemble");
    this.#replica.updateRecord({ ensemble, acceptedEpoch: Math.max(ensemble.epoch ?? 0, record.acceptedEpoch) });
  }

  /** Leaves a founding that has failed. The disk takes a new id, and is again a copy of whatever data it holds. */
  withdraw(): void {
    const replica = this.#replica;
    invariant(
      this.isEmpty && this.record.ensemble,
      "only a bound disk withdraws, and only before anything was written",
    );
    if (replica.durableZxid !== replica.history.last) return;
    this.#restart("its founding has failed");
    undoFounding(replica, this.#newDiskId());
  }

  /** Has the ensemble move to an epoch above this one. */
  raiseEpoch(epoch: number): void {
    this.#replica.updateRecord({ acceptedEpoch: Math.max(epoch, this.record.acceptedEpoch) });
    this.#look("its epoch must rise");
  }

  setRoom(room: Room): void {
    this.#replica.room = room;
  }

  /** The next `count` writes are durable. */
  persisted(count: number): void {
    this.#replica.persisted(count);
  }

  /** Cuts a whole snapshot of what is delivered, so that the next start delivers none of it again. */
  compact(): void {
    if (this.#mayCompact && !this.isEmpty) this.#compaction.finishNow();
  }

  /** Marks the end of the log, before an orderly stop. */
  seal(): void {
    this.#replica.storeSightings();
    this.#replica.seal();
  }

  /** The epoch that this peer leads, from the moment that followers may start to serve under it. */
  get establishedEpoch(): number | undefined {
    return this.#state instanceof ZabLeader && this.#state.servesFrom !== undefined
      ? this.record.currentEpoch
      : undefined;
  }

  get canPropose(): boolean {
    const { history, limits, isLogFull, room } = this.#replica;
    // What is undelivered may not be on this disk yet, and must fit there.
    const bytesMax = Math.min(limits.undeliveredBytesMax, room.logBytesMax / 2);
    return this.role === "leading" && !isLogFull && history.undeliveredBytes <= bytesMax;
  }

  /** Where a proposal of up to `span` zxids would start, or undefined if this peer cannot propose now. */
  nextZxid(span: number): Zxid | undefined {
    return this.canPropose ? this.#leading().nextZxid(span) : undefined;
  }

  /** Proposes `payload` as `span` zxids, straight after `nextZxid` allowed it. A goal starts a reconfiguration. */
  propose(payload: Uint8Array, span = 1, goal?: readonly Member[]): void {
    invariant(!goal || !this.reconfigurationProblem(goal), "a reconfiguration is checked before it is proposed");
    this.#leading().propose(payload, span, goal ? { ...(this.membership as Membership), goal } : null);
  }

  reconfigurationProblem(goal: readonly Member[]): ReconfigurationProblem | undefined {
    return this.#leading().reconfigurationProblem(goal);
  }

  /** Whether this leader and the followers that agree are a quorum. */
  hasQuorumWith(agrees: (peer: PeerId) => boolean): boolean {
    return this.#leading().hasQuorumWith(agrees);
  }

  /** The peers that are in sync with this leader, itself included. */
  livePeers(): LivePeers {
    return this.#leading().livePeers();
  }

  get canProposeMembership(): boolean {
    return this.role === "leading" && this.#leading().isMembershipSettled;
  }

  /** For a change that no request has asked for. Seats change by way of its `goal`. */
  proposeMembership(next: Membership): void {
    this.#leading().proposeMembership(next);
  }

  takeWork(): Work {
    const replica = this.#replica;
    this.#advanceState();
    // Snapshots open before this turn's deliveries are chosen.
    if (this.#mayCompact) this.#compaction.advance();
    this.#deliver();
    if (hasDoubt(replica.record) && this.role !== "looking")
      liftDoubt(
        replica,
        this.role === "observing",
        [...this.#links.values()].map(({ notice }) => notice?.diskId),
      );
    this.#supersede(replica.deliveredMembership?.supersededBy);
    this.#trim();
    this.#announce();
    const { work } = replica;
    replica.work = new Work();
    return work;
  }

  /** The application's state is the delivered one, and the disk is taking no other snapshot. */
  get #mayCompact(): boolean {
    const isReceiving = this.#state instanceof Follower && this.#state.isReceivingSnapshot;
    return this.#replica.work.deliveries.length === 0 && !isReceiving;
  }

  #receiveNotice(from: PeerId, link: Link, notice: Notice): void {
    const state = this.#state;
    if (this.isForeign(notice) && !(link.notice && this.isForeign(link.notice))) {
      this.#replica.work.reports.push({ kind: "foreign", peer: from });
    }
    link.notice = notice;
    this.#replica.witness.see(notice.diskId, notice.progress);
    if (this.checkSightings(notice.sightings, `peer ${from}`)) return;
    if (state instanceof ZabLeader) {
      if (notice.attempt > (state.learners.get(from)?.attempt ?? Infinity)) state.dismiss(from);
    } else if (state instanceof Follower && state.leader === from && notice.attempt !== state.leaderAttempt) {
      this.#look(`leader ${from} resigned`);
    }
  }

  #restart(reason: string): void {
    this.#look(reason);
    for (const peer of this.#links.keys()) this.#drop(peer);
  }

  #supersede(supersededBy: string | undefined): void {
    const replica = this.#replica;
    if (!supersededBy || replica.record.supersededBy) return;
    replica.updateRecord({ supersededBy });
    replica.whenDurable(() => replica.work.reports.push({ kind: "superseded" }));
    this.#look("it gives way to another ensemble");
  }

  #advanceState(): void {
    const replica = this.#replica;
    if (replica.record.supersededBy || (this.#state instanceof Election && !this.#mayTakePart())) return;
    if (replica.isStalled) {
      if (!(this.#state instanceof Election)) this.#look("its disk stopped answering");
      return;
    }
    // A leader may open a snapshot, so a peer leads only once the application has caught up with an installed one.
    if (this.#state instanceof Election && replica.work.deliveries.length === 0) this.#elect(this.#state);
    const state = this.#state;
    if (state instanceof Election) {
      replica.work.hasMore ||= replica.work.deliveries.length > 0;
      return;
    }
    state.advance();
    if (state.resignation === undefined) return;
    if (state instanceof Follower && state.conflict) {
      (this.#links.get(state.leader) as Link).refusal = { attempt: state.leaderAttempt, conflict: state.conflict };
      if (state.conflict === "diverged") replica.work.reports.push({ kind: "diverged", peer: state.leader });
    }
    this.#look(state.resignation);
    replica.work.hasMore = true;
  }

  #elect(election: Election): void {
    const replica = this.#replica;
    const notices = new Map<PeerId, Notice>();
    for (const [peer, link] of this.#links) {
      if (link.notice && !this.isForeign(link.notice) && !isRefused(link)) notices.set(peer, link.notice);
    }
    const verdict = election.decide(notices);
    if (!verdict) return;
    this.#attempt++;
    this.#state =
      verdict.kind === "lead"
        ? new ZabLeader(replica, this.#attempt, (peer) => this.#links.get(peer)?.notice)
        : new Follower(replica, this.#attempt, verdict.leader, verdict.notice);
  }

  #look(reason: string): void {
    const lostLeader = this.leader;
    if (!(this.#state instanceof Election)) this.#state.close();
    this.#attempt++;
    this.#state = new Election(this.#replica, lostLeader);
    if (lostLeader !== undefined) this.#replica.work.reports.push({ kind: "resigned", reason });
  }

  /** An entry is delivered once it is durable on a quorum and here. */
  #deliver(): void {
    const { history, durableZxid, limits, work } = this.#replica;
    const upTo = earlier(history.committed, durableZxid);
    for (const entry of history.between(history.delivered.zxid, upTo, limits.turnBytes)) {
      history.markDelivered(entry);
      work.deliveries.push({ kind: "entry", entry });
    }
    if (history.delivered.zxid < upTo) work.hasMore = true;
  }

  #trim(): void {
    const { history, limits, heldByAll, outgoingSnapshots } = this.#replica;
    const learners = this.#state instanceof ZabLeader ? this.#state.learners : NO_LEARNERS;
    let needed = outgoingSnapshots.zxids.reduce(earlier, history.last);
    for (const { sent } of learners.values()) if (sent !== undefined && sent < needed) needed = sent;
    history.trim(earlier(needed, heldByAll), limits.tailBytes * HELD_TAIL_SHARE);
    history.trim(needed, limits.tailBytes);
    history.trim(history.last, limits.backlogBytesMax);
    for (const { id, sent } of learners.values()) if (sent !== undefined && sent < history.base) this.#drop(id);
  }

  #announce(): void {
    const last = this.#announced;
    const isHeartbeat = this.#isHeartbeatDue;
    this.#isHeartbeatDue = false;
    // Outside an election only the tick brings news, and this runs on every turn.
    if (!isHeartbeat && last?.attempt === this.#attempt && !(this.#state instanceof Election)) return;
    const notice = this.#notice();
    const isNews = NEWS.some((key) => last?.[key] !== notice[key]);
    if (!isNews && !isHeartbeat) return;
    this.#announced = notice;
    for (const [peer, link] of this.#links)
      if (isNews || !this.#isIdleLink(peer, link)) this.#replica.send(peer, notice);
  }

  /** Both ends follow a third peer, one has no vote, and both use discovery, so the other end counts it as idle too. */
  #isIdleLink(peer: PeerId, { notice }: Link): boolean {
    const { id, membership } = this;
    if (!(this.#state instanceof Follower) || notice?.state !== "following" || !membership) return false;
    const ends = membership.members.filter((member) => member.id === id || member.id === peer);
    return ends.every(({ diskId }) => diskId !== undefined) && ends.some(({ role }) => role === "observer");
  }

  #notice(): Notice {
    const { record, position, progress, witness, isStalled } = this.#replica;
    const state = this.#state;
    const active = state instanceof Election ? "looking" : state instanceof ZabLeader ? "leading" : "following";
    return {
      type: "notice",
      state: isStalled ? "stalled" : active,
      attempt: this.#attempt,
      diskId: record.diskId,
      ensembleId: record.ensemble?.id ?? null,
      doubt: record.doubt ?? null,
      progress,
      sightings: witness.sightings,
      ...position,
      ...(state instanceof Election && !isStalled && this.#mayTakePart()
        ? state.ballot
        : { ...NO_BALLOT, vote: this.leader ?? null }),
    };
  }

  #drop(peer: PeerId): void {
    this.linkDown(peer);
    this.#replica.work.drops.push(peer);
    this.#replica.work.hasMore = true;
  }

  #leading(): ZabLeader {
    invariant(this.#state instanceof ZabLeader, "only the leader proposes");
    return this.#state;
  }
}
