import { invariant } from "../invariant.ts";
import type { EnsembleRecord } from "../membership/ensemble.ts";
import {
  hasQuorum,
  isSeated,
  type Member,
  type Membership,
  type PeerId,
  sameMembers,
  votersOf,
} from "../membership/membership.ts";
import { canReach, isOneStep, type LivePeers, reseatingStep, stepTowards } from "../membership/reconfiguration.ts";
import type { FollowerMessage, Notice } from "../messages.ts";
import type { ZabState } from "../state.ts";
import { comparePositions, counterAfter, earlier, makeZxid, type Position, type Zxid } from "../zxid.ts";
import { Learner } from "./learner.ts";

export type ReconfigurationProblem = "in progress" | "no quorum";

/** Peers that have joined leave by themselves if their disks stall, so a leader can afford to wait for slow ones. */
const JOINED_TIMEOUT_FACTOR = 30;
/** For this many failure timeouts, history is kept for a learner that has gone and is no member. */
const RETURN_TIMEOUT_FACTOR = 30;

/** One attempt to lead: it agrees on an epoch and compares histories, synchronises, then broadcasts. */
export class ZabLeader {
  readonly learners: Map<PeerId, Learner> = new Map();
  /** Why this attempt is over, once it is. */
  resignation: string | undefined;

  readonly #replica: ZabState;
  readonly #attempt: number;
  readonly #noticeOf: (peer: PeerId) => Notice | undefined;
  /** Its history, all of which commits when the leader is established. */
  readonly #start: Position;
  #phase: "gathering" | "storingEpoch" | "comparingHistories" | "syncing" | "established" = "gathering";
  #epoch = 0;
  #isCurrentEpochDurable = false;
  /** Ticks without progress: towards being established, and after that towards a reconfiguration's goal. */
  #stuckTicks = 0;
  /** Counts down from when such a learner was last dismissed. */
  #returnTicks = 0;
  /** The membership that was found to need no change, until another peer catches up. */
  #restingMembership: Membership | undefined;
  /** The latest entry of this term that carries a membership. */
  #changeZxid: Zxid = 0n;

  constructor(replica: ZabState, attempt: number, noticeOf: (peer: PeerId) => Notice | undefined) {
    this.#noticeOf = noticeOf;
    this.#replica = replica;
    this.#attempt = attempt;
    this.#start = replica.position;
  }

  /** Clients may be served once this much is delivered. */
  get servesFrom(): Zxid | undefined {
    return this.#phase === "established" ? this.#start.lastZxid : undefined;
  }

  get #membership(): Membership {
    return this.#replica.membership as Membership;
  }

  receive(from: PeerId, message: FollowerMessage): void {
    if (message.type === "followerInfo") {
      if (message.leaderAttempt !== this.#attempt) return;
      this.dismiss(from);
      this.learners.set(from, new Learner(this.#replica, from, message));
      // Restored data that waits to found another ensemble has an epoch of its own, which this one must not take.
      if (!message.isBound) return;
      this.#replica.epochSeen = Math.max(this.#replica.epochSeen, message.acceptedEpoch);
      if (this.#phase !== "gathering" && message.acceptedEpoch > this.#epoch) {
        this.resignation = `peer ${from} has promised a later epoch`;
      }
      return;
    }
    const learner = this.learners.get(from);
    if (!learner) return;
    if (this.#phase !== "established") this.#stuckTicks = 0;
    if (message.type === "ackEpoch") {
      learner.promise = message;
      return;
    }
    if (!learner.isCaughtUp) this.#restingMembership = undefined;
    learner.acknowledge(message);
    this.#replica.heldByAll = this.#heldByAll();
    if (message.isSynced) this.#replica.witness.see(learner.diskId, { epoch: this.#epoch, zxid: message.zxid });
  }

  dismiss(peer: PeerId): void {
    this.learners.get(peer)?.close();
    if (!this.learners.delete(peer) || this.#membership.members.some(({ id }) => id === peer)) return;
    this.#returnTicks = RETURN_TIMEOUT_FACTOR * this.#replica.limits.failureTicks;
  }

  tick(): void {
    this.#stuckTicks++;
    this.#returnTicks--;
  }

  advance(): void {
    if (this.#phase === "gathering") this.#chooseEpoch();
    if (this.#phase === "comparingHistories") this.#finishComparing();
    if (this.#phase === "syncing") this.#establish();
    if (this.#phase === "established") {
      this.#replica.history.commit(this.#commitPoint());
      this.#changeMembership();
    } else if (this.#stuckTicks > this.#timeoutTicks()) {
      this.resignation = "no quorum joined it in time";
    }
    if (!this.#canSucceed()) this.resignation ??= "it lost its quorum";
    if (this.resignation || this.#phase === "gathering" || this.#phase === "storingEpoch") return;
    for (const learner of this.learners.values()) {
      learner.invite(this.#epoch, this.#replica.record.ensemble as EnsembleRecord);
      if (this.#phase === "comparingHistories") continue;
      learner.stream(this.#start.lastZxid, this.#phase === "established" ? this.#commitPoint(learner) : undefined);
    }
  }

  /** The zxid that `span` new ones would start from. Rather than let the counter wrap, the leader resigns. */
  nextZxid(span: number): Zxid | undefined {
    const counter = counterAfter(this.#replica.history.last, this.#epoch);
    if (counter + span - 1 <= this.#replica.limits.counterMax) return makeZxid(this.#epoch, counter);
    if (!this.resignation) this.#replica.work.reports.push({ kind: "rollover" });
    this.resignation = "the zxid counter ran out";
    return undefined;
  }

  propose(payload: Uint8Array | null, span: number, membership: Membership | null): void {
    invariant(this.#phase === "established", "only an established leader proposes");
    const first = this.nextZxid(span);
    if (first === undefined) return;
    this.#replica.append([
      { zxid: first + BigInt(span - 1), previous: this.#replica.history.last, payload, membership },
    ]);
    if (membership) this.#changeZxid = this.#replica.history.last;
  }

  /** No change of membership is under way. */
  get isMembershipSettled(): boolean {
    return !this.#membership.goal && !this.#replica.history.isChangingMembership;
  }

  proposeMembership(next: Membership): void {
    invariant(this.isMembershipSettled && isOneStep(this.#membership, next), "membership changes one seat at a time");
    const version = sameMembers(next.members, this.#membership.members) ? next.version : (this.nextZxid(1) ?? 0n);
    this.propose(null, 1, { ...next, version });
  }

  reconfigurationProblem(goal: readonly Member[]): ReconfigurationProblem | undefined {
    if (!this.isMembershipSettled) return "in progress";
    return canReach(this.#membership, goal, this.livePeers(), this.#replica.id) ? undefined : "no quorum";
  }

  hasQuorumWith(agrees: (peer: PeerId) => boolean): boolean {
    return this.#hasQuorum(true, ({ id }) => agrees(id));
  }

  livePeers(): LivePeers {
    const live = new Map([[this.#replica.id, this.#replica.record.diskId]]);
    for (const { id, diskId, isCaughtUp } of this.learners.values()) if (isCaughtUp) live.set(id, diskId);
    return live;
  }

  close(): void {
    for (const learner of this.learners.values()) learner.close();
  }

  #timeoutTicks(): number {
    return 2 * this.#replica.limits.failureTicks * (this.#haveJoined() ? JOINED_TIMEOUT_FACTOR : 1);
  }

  #haveJoined(): boolean {
    return this.#hasQuorum(true, () => true);
  }

  #chooseEpoch(): void {
    const replica = this.#replica;
    if (!this.#haveJoined()) return;
    this.#phase = "storingEpoch";
    this.#epoch = Math.max(replica.record.acceptedEpoch, replica.epochSeen) + 1;
    replica.updateRecord({ acceptedEpoch: this.#epoch });
    replica.whenDurable(() => {
      this.#phase = "comparingHistories";
      this.#stuckTicks = 0;
    });
  }

  /** A quorum of fresh promises, none from a peer that is ahead, proves that this history holds every commit. */
  #finishComparing(): void {
    const backs = ({ promise }: Learner): boolean =>
      promise?.isNewPromise === true && comparePositions(promise.position, this.#start) <= 0;
    if (!this.#hasQuorum(true, backs)) return;
    this.#phase = "syncing";
    this.#replica.updateRecord({ currentEpoch: this.#epoch });
    this.#replica.whenDurable(() => {
      this.#isCurrentEpochDurable = true;
    });
  }

  /** Votes can be stale, so a hopeless attempt is given up at once rather than after a timeout. */
  #canSucceed(): boolean {
    if (this.#phase === "syncing" || this.#phase === "established") return this.#hasQuorum(true, () => true);
    return hasQuorum(this.#membership, (id, diskId) => {
      if (this.#replica.holds(id, diskId)) return true;
      const notice = this.#noticeOf(id);
      if (notice?.diskId !== diskId || this.learners.get(id)?.promise?.isNewPromise === false) return false;
      const isFree = notice.state === "looking" || notice.vote === this.#replica.id;
      return isFree && comparePositions(notice, this.#start) <= 0;
    });
  }

  #establish(): void {
    if (!this.#isCurrentEpochDurable || !this.#hasQuorum(true, ({ acked }) => acked !== undefined)) return;
    this.#phase = "established";
    this.#stuckTicks = 0;
    this.#replica.history.commit(this.#start.lastZxid);
  }

  /**
   * The newest entry that a quorum holds, which is one that some peer has just acknowledged.
   *
   * For a `receiver`, it is counted as holding them all. A follower delivers only what is on its own disk, and stores
   * it before it can promise another epoch, so it may be told now of a commit that its own copy will complete.
   */
  #commitPoint(receiver?: Learner): Zxid {
    const { history, durableZxid } = this.#replica;
    let point = history.committed;
    const advanceIfHeld = (zxid: Zxid | undefined): void => {
      if (zxid === undefined || zxid <= point) return;
      const holds = (learner: Learner): boolean =>
        learner.acked !== undefined && (learner === receiver || learner.acked >= zxid);
      if (this.#hasQuorum(durableZxid >= zxid, holds)) point = zxid;
    };
    advanceIfHeld(durableZxid);
    for (const { acked } of this.learners.values()) advanceIfHeld(acked);
    return point;
  }

  #changeMembership(): void {
    const { history, id, limits, record, work } = this.#replica;
    const membership = this.#membership;
    if (history.isChangingMembership || !membership.goal) this.#stuckTicks = 0;
    if (history.isChangingMembership || membership === this.#restingMembership) return;
    if (!isSeated(membership, record.diskId)) {
      this.resignation = "it is no longer a voter";
      return;
    }
    const settle = (next: Membership): void => this.propose(null, 1, { ...next, version: this.nextZxid(1) ?? 0n });
    const live = this.livePeers();
    const reseated = reseatingStep(membership, live);
    if (membership === record.ensemble?.founders) {
      settle(membership);
    } else if (membership.isUnanimous) {
      this.propose(null, 1, { ...membership, isUnanimous: false });
    } else if (reseated) {
      const filled = reseated.seats.find((seat) => seat.diskId !== null && !isSeated(membership, seat.diskId));
      if (filled) work.reports.push({ kind: "reseated", peer: filled.id });
      this.propose(null, 1, reseated);
    } else if (membership.goal) {
      if (this.#awaitsAcknowledgement(membership.goal)) return;
      const step = stepTowards(membership, membership.goal, live, id);
      if (step?.goal) this.propose(null, 1, step);
      else if (step) settle(step);
      // A new leader first gives the others time to catch up.
      else if (this.#changeZxid > 0n || this.#stuckTicks > 2 * limits.failureTicks)
        settle({ ...membership, goal: null });
    } else {
      this.#restingMembership = membership;
    }
  }

  /** A voter that died a moment ago still seems live. So a step relies only on those that answered the one before it. */
  #awaitsAcknowledgement(goal: readonly Member[]): boolean {
    return votersOf(goal).some(({ id }) => {
      const learner = this.learners.get(id);
      return learner?.isCaughtUp && (learner.acked as Zxid) < this.#changeZxid;
    });
  }

  /** It stays where it was while a peer is expected back. */
  #heldByAll(): Zxid {
    const { id: self, durableZxid, heldByAll } = this.#replica;
    const isAway = ({ id }: Member): boolean => id !== self && !this.learners.has(id);
    if (this.#returnTicks > 0 || this.#membership.members.some(isAway)) return heldByAll;
    let held = durableZxid;
    for (const { acked } of this.learners.values()) held = earlier(held, acked ?? heldByAll);
    return held;
  }

  #hasQuorum(selfAgrees: boolean, agrees: (learner: Learner) => boolean): boolean {
    return hasQuorum(this.#membership, (id, diskId) => {
      if (this.#replica.holds(id, diskId)) return selfAgrees;
      const learner = this.learners.get(id);
      return learner?.diskId === diskId && agrees(learner);
    });
  }
}
