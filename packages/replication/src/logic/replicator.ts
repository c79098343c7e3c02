import { ErrorCode, errorForCode } from "@pocketzoo/protocol";
import type { Disk, Recovery, Space } from "@pocketzoo/storage";
import type { Wire } from "@pocketzoo/transport";
import type { PocketzooError } from "@pocketzoo/utilities";
import { randomId } from "@pocketzoo/utilities";
import type { MemberChange, SnapshotSink, SnapshotSource } from "@pocketzoo/zab";
import {
  type Checkpoint,
  type Committed,
  invariant,
  type Member,
  type Membership,
  NO_ID,
  type PeerId,
  sameMembers,
  type Work,
  Zab,
} from "@pocketzoo/zab";
import { RecoveryRefusedError } from "../errors.ts";
import { type Environment, newDiskId } from "./environment.ts";
import type { Intent } from "./links/cards.ts";
import { Links } from "./links/links.ts";
import type { PeerMessage } from "./links/messages.ts";
import type { Machine } from "./machine.ts";
import { MembershipEngine } from "./membership/engine.ts";
import { Counters } from "./reporting/counters.ts";
import type { ReplicaMetrics } from "./reporting/metrics.ts";
import { metricsOf } from "./reporting/metrics.ts";
import { noteReport } from "./reporting/reports.ts";
import { type PeerState, type PeerStatus, stateOf } from "./reporting/status.ts";
import type { ReplicationSettings } from "./settings.ts";
import { startUp } from "./startup.ts";
import type { SyncWaiter } from "./syncs/sync-requests.ts";
import { Syncs } from "./syncs/syncs.ts";
import { Turns } from "./turns.ts";
import { VersionGate } from "./version-gate.ts";
import { applyEntry } from "./writes/batch.ts";
import { Capacities, capacityOf, roomOf } from "./writes/capacities.ts";
import { changeUnknown } from "./writes/goal.ts";
import { Sequencer } from "./writes/sequencer.ts";
import { Submitter } from "./writes/submitter.ts";

/** What owns a replicator, as a runtime drives it. */
export interface ReplicatorOwner<Waiter> {
  readonly replicator: Replicator<Waiter>;
  /** Takes the change to the leader's `Term`. Resolves once it is made, or with false if the leader cannot read it. */
  reconfigure(change: MemberChange): Promise<boolean>;
  /** Closes the replicator too. */
  close(): void;
}

/** Whoever makes a replicator's requests. Each method is called inside a turn or a tick. */
export interface ReplicatorListener<Waiter> {
  /** The machine has been given the leader's state. The requests of these waiters may or may not be in it. */
  restored(abandoned: Waiter[]): void;
  servingChanged?(isServing: boolean): void;
  ticked?(elapsedMs: number): void;
  /** Called only while it serves. What is submitted now leaves in this turn. */
  turnStarted?(): void;
  turnEnded?(): void;
}

/**
 * A whole replica, without I/O: it joins ZAB, the links and a machine. Its owner makes the requests.
 *
 * Input only changes state and asks for a turn. A turn then does everything that has become due, once: so batches grow
 * with the load. Whatever is thrown meanwhile stops the replica, since its state may no longer be the others'.
 */
export class Replicator<Waiter> {
  listener: ReplicatorListener<Waiter> = { restored() {} };
  readonly settings: ReplicationSettings;
  readonly environment: Environment;
  readonly counters: Counters = new Counters();
  readonly zab: Zab;
  readonly turns: Turns;
  readonly submitter: Submitter<Waiter>;

  readonly #machine: Machine<Waiter>;
  readonly #links: Links;
  readonly #gate: VersionGate;
  readonly #engine: MembershipEngine;
  readonly #syncs: Syncs;
  readonly #capacities = new Capacities();
  /** Exists while this replica is an established leader. */
  #sequencer: Sequencer | undefined;
  #sequencerAttempt: number | undefined;
  /** The attempt to lead or follow under which requests are served. */
  #servingAttempt: number | undefined;
  #state: PeerState;
  #applied: Checkpoint;
  #incoming: SnapshotSink | undefined;
  #space: Space | undefined;
  #goal: readonly Member[] = [];
  #onReconfigured: ((failure: PocketzooError | undefined) => void) | undefined;
  /** Its clients are waiting, so it gets its messages first. */
  #lastSubmitter: PeerId | undefined;
  #lastTickMs: number;
  #isClosed = false;

  /** Reads what the disk holds into a new machine. */
  static open<Waiter>(
    disk: Disk,
    settings: ReplicationSettings,
    environment: Environment,
    machine: Machine<Waiter>,
  ): { replicator: Replicator<Waiter>; recovery: Recovery } {
    const recovery = startUp(disk, settings, environment, machine);
    return { replicator: new Replicator(settings, environment, machine, recovery), recovery };
  }

  private constructor(
    settings: ReplicationSettings,
    environment: Environment,
    machine: Machine<Waiter>,
    recovery: Recovery,
  ) {
    const { stored } = recovery;
    this.settings = settings;
    this.environment = environment;
    this.#machine = machine;
    this.#applied = stored.checkpoint;
    this.#lastTickMs = environment.monotonicMs();
    this.zab = new Zab({
      id: settings.discovery ? idOf(recovery) : settings.id,
      stored,
      limits: settings.zab,
      openSnapshot: () => machine.snapshot(),
      openSnapshotFor: (follower) => this.#gate.snapshotFor(follower),
      mayTakePart: () => this.#engine.mayTakePart,
      newDiskId: () => newDiskId(environment),
    });
    this.turns = new Turns(environment, () => this.#guard(() => this.#turn()));
    this.submitter = new Submitter(environment, this.turns, this.counters, settings.batchOutcomesMax);
    this.#links = new Links(settings, environment, {
      identity: () => ({
        from: this.zab.id,
        isCopy: Boolean(this.zab.record.doubt),
        diskId: this.zab.record.diskId,
        address: this.#engine.survey.address,
      }),
      refusal: (hello) => this.#gate.refusal(hello) ?? this.#engine.refusal(hello),
      trustedHosts: () => this.#engine.survey.trustedHosts,
      probed: (link) => this.#engine.survey.accept(link),
      up: (peer) => this.#input(() => this.#linkUp(peer)),
      down: (peer) => this.#input(() => this.#linkDown(peer)),
      heard: (peer) => this.zab.heardFrom(peer),
      received: (peer, message) => this.#input(() => this.#receive(peer, message)),
    });
    this.#gate = new VersionGate(machine, this.#links, this.zab);
    this.#engine = new MembershipEngine({
      settings,
      environment,
      zab: this.zab,
      links: this.#links,
      input: (task) => this.#input(task),
    });
    this.#syncs = new Syncs(this.zab, this.#links, randomId(environment));
    this.#state = stateOf(this.zab);
  }

  get state(): PeerState {
    return this.#state;
  }

  /** In sync with an established leader. */
  get isServing(): boolean {
    return this.#servingAttempt !== undefined;
  }

  /** Where the machine stands. ZAB is ahead of that between taking a snapshot's last chunk and the next turn. */
  get applied(): Checkpoint {
    return this.#applied;
  }

  status(): PeerStatus {
    return this.#engine.status();
  }

  metrics(): ReplicaMetrics {
    return metricsOf(this.counters, this.status());
  }

  /** The machine's state at `applied`. */
  snapshot(): SnapshotSource {
    return this.#machine.snapshot();
  }

  acceptLink(wire: Wire): void {
    this.#links.accept(wire);
  }

  dropLink(peer: PeerId): void {
    this.#links.drop(peer, "it was dropped on request");
  }

  /** Call at once, and then every `tickMs`. */
  tick(): void {
    this.#input(() => {
      const nowMs = this.environment.monotonicMs();
      // Time spent paused is not counted against anyone: their messages are waiting to be read.
      const elapsedMs = Math.min(nowMs - this.#lastTickMs, 2 * this.settings.tickMs);
      this.#lastTickMs = nowMs;
      this.#gate.tick(elapsedMs);
      this.zab.tick();
      this.#syncs.tick();
      if (this.isServing && this.hasPeerOfVersion2) this.#syncs.answerByEntry();
      this.#engine.tick(elapsedMs);
      this.listener.ticked?.(elapsedMs);
      this.#reportCapacity();
      this.#capacities.forgetAbsent(
        (peer) => peer === this.zab.id || this.#links.has(peer),
        this.zab.membership?.members ?? [],
      );
      if (this.isServing) this.#sequencer?.tick(elapsedMs);
    });
  }

  /** The next `count` writes are durable, and took the disk `tookMs`. */
  persisted(count: number, tookMs: number): void {
    this.counters.fsyncLatency.observe(tookMs);
    this.#input(() => this.zab.persisted(count));
  }

  /** What the disk has room for now. */
  measured(space: Space): void {
    this.#space = space;
    this.#input(() => this.#reportCapacity());
  }

  /** For the change of members that the entry being applied starts. There is one at a time. */
  whenReconfigured(listener: (failure: PocketzooError | undefined) => void): void {
    this.#onReconfigured = listener;
  }

  /** Resolves with whether this replica's vote is with another, once that is known. The caller bounds the wait. */
  handOver(intent: Intent): Promise<boolean> {
    return new Promise((resolve) => this.#input(() => this.#engine.handOver(intent, resolve)));
  }

  /** Resolves once a new ensemble is founded from the data that is left. */
  recover(): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = (refusal: string | undefined): void =>
        refusal ? reject(new RecoveryRefusedError(`Nothing was recovered. ${refusal}`)) : resolve();
      this.#input(() => this.#engine.recover(settle));
    });
  }

  /** Closes every link and hands the disk its last writes. */
  close(): void {
    this.#engine.survey.close();
    this.#links.close();
    this.#guard(() => {
      if (this.#machine.isSavedAtClose) this.#saveState();
      this.zab.seal();
      const { writes } = this.zab.takeWork();
      if (writes.length > 0) this.environment.persist(writes);
    });
    this.#isClosed = true;
  }

  get hasLeaderOfVersion2(): boolean {
    const { leader } = this.zab;
    return leader !== undefined && this.#links.versionOf(leader) === 2;
  }

  get hasPeerOfVersion2(): boolean {
    return this.#capacities.hasVersion2;
  }

  /** Returns false beside a peer of format version 2, or when too many wait. A request through the log will do instead. */
  sync(waiter: SyncWaiter): boolean {
    if (this.hasPeerOfVersion2 || this.#syncs.requests.isFull) return false;
    this.#syncs.requests.add(waiter);
    this.turns.request();
    return true;
  }

  /** Tells the leader's preparer of ids that have been active here. It may be lost. */
  reportActivity(ids: readonly number[]): void {
    this.#sendToLeader({ type: "activity", sessionIds: ids });
  }

  /** Without the snapshot nothing is lost, so the log is sealed regardless. */
  #saveState(): void {
    try {
      this.zab.compact();
    } catch (error) {
      this.environment.log("error", (error as Error).message);
    }
  }

  #input(task: () => void): void {
    this.#guard(task);
    this.turns.request();
  }

  #guard(task: () => void): void {
    if (this.#isClosed) return;
    try {
      task();
    } catch (error) {
      this.#isClosed = true;
      this.environment.fail(error);
    }
  }

  #linkUp(peer: PeerId): void {
    this.#linkDown(peer);
    this.zab.linkUp(peer);
    const capacity = this.#capacities.get(this.zab.id);
    if (capacity) this.#links.send(peer, capacity);
  }

  #linkDown(peer: PeerId): void {
    this.zab.linkDown(peer);
    this.#engine.linkDown(peer);
    this.#syncs.linkDown(peer);
  }

  #receive(from: PeerId, message: PeerMessage): void {
    switch (message.type) {
      case "submit":
        this.#sequencer?.take(message);
        this.#lastSubmitter = from;
        break;
      case "activity":
        this.#sequencer?.noteActivity(message.sessionIds);
        break;
      case "capacity":
        this.#capacities.set(from, message);
        break;
      case "sync":
      case "synced":
      case "confirm":
      case "confirmed":
        this.#syncs.receive(from, message);
        break;
      case "introduction":
      case "roster":
      case "ask":
      case "card":
        this.#engine.receive(from, message);
        break;
      default:
        this.zab.receive(from, message);
    }
  }

  #sendToLeader(message: PeerMessage): void {
    const { leader } = this.zab;
    if (leader === this.zab.id) this.#receive(leader, message);
    else if (leader !== undefined) this.#links.send(leader, message);
  }

  #reportCapacity(): void {
    const stateBytes = this.#machine.bytes ?? this.zab.snapshotBytes;
    if (this.#space) this.zab.setRoom(roomOf(this.#space, stateBytes));
    const { codeVersion = 1 } = this.#machine;
    const capacity = { ...capacityOf(this.#space, stateBytes, this.environment.stateBytesMax()), codeVersion };
    if (!this.#capacities.isNews(this.zab.id, capacity)) return;
    this.#capacities.set(this.zab.id, capacity);
    this.#links.sendToAll(capacity);
  }

  #turn(): void {
    const { zab } = this;
    if (this.#servingAttempt === zab.attempt) {
      this.listener.turnStarted?.();
      for (const submission of this.submitter.takeUnsent(zab.record.currentEpoch)) this.#sendToLeader(submission);
      this.#sequencer?.propose();
    }
    this.#carryOut(zab.takeWork());
    this.#applied = zab.delivered;
    this.#followRole();
    if (this.isServing) this.#advanceSyncs();
    this.listener.turnEnded?.();
    this.#links.flush();
    if (this.#engine.endTurn()) this.turns.request();
    if (this.#sequencer?.caughtUp() && this.isServing) this.turns.request();
  }

  #advanceSyncs(): void {
    const syncs = this.#syncs;
    if (!syncs.requests.isEmpty && this.hasLeaderOfVersion2) syncs.requests.abandon();
    syncs.advance(this.#applied.zxid);
  }

  /** The disk and the other peers get their work first, so that they do it while this replica applies. */
  #carryOut({ drops, sends, writes, reports, deliveries, hasMore }: Work): void {
    for (const peer of drops) this.#links.drop(peer, "it fell silent or too far behind");
    for (const { to, message } of sends) this.#links.send(to, message);
    if (writes.length > 0) this.environment.persist(writes);
    this.#links.flush(this.#lastSubmitter);
    for (const report of reports) noteReport(report, this.counters, this.environment);
    for (const delivery of deliveries) this.#apply(delivery);
    if (hasMore) this.turns.request();
  }

  #apply(delivery: Committed): void {
    if (delivery.kind === "entry") {
      applyEntry(this.#machine, delivery.entry, this.submitter, this.#sequencer?.takeBatch(delivery.entry));
      if (delivery.entry.membership) this.#membershipApplied(delivery.entry.membership);
    } else if (delivery.kind === "snapshotBegin") {
      this.#incoming = this.#machine.restore();
    } else {
      invariant(this.#incoming, "a snapshot's parts follow its start");
      if (delivery.kind === "snapshotChunk") this.#incoming.add(delivery.chunk);
      else this.#install(this.#incoming);
    }
  }

  #install(incoming: SnapshotSink): void {
    incoming.finish();
    this.#incoming = undefined;
    this.listener.restored(this.submitter.abandon());
    this.#reconfigured(changeUnknown);
  }

  #membershipApplied({ members, goal }: Membership): void {
    if (goal) this.#goal = goal;
    else
      this.#reconfigured(() =>
        sameMembers(this.#goal, members) ? undefined : errorForCode(ErrorCode.newConfigNoQuorum),
      );
  }

  #reconfigured(failureOf: () => PocketzooError | undefined): void {
    this.#onReconfigured?.(failureOf());
    this.#onReconfigured = undefined;
  }

  #followRole(): void {
    const { zab, environment } = this;
    const sequencerAttempt = zab.establishedEpoch === undefined ? undefined : zab.attempt;
    if (sequencerAttempt !== this.#sequencerAttempt) {
      this.#sequencerAttempt = sequencerAttempt;
      const { batchOutcomesMax, members } = this.settings;
      const parts = {
        zab,
        machine: this.#machine,
        capacities: this.#capacities,
        environment,
        counters: this.counters,
        batchOutcomesMax,
        configured: members,
      };
      this.#sequencer = sequencerAttempt === undefined ? undefined : new Sequencer(parts);
    }

    const state = stateOf(zab);
    const servingAttempt = state.role === "looking" ? undefined : zab.attempt;
    if (servingAttempt !== this.#servingAttempt) {
      this.#servingAttempt = servingAttempt;
      if (this.isServing) this.#startServing(state);
      this.listener.servingChanged?.(this.isServing);
    }

    const last = this.#state;
    if (
      state.id === last.id &&
      state.role === last.role &&
      state.leader === last.leader &&
      state.isReady === last.isReady
    )
      return;
    this.#state = state;
    environment.stateChanged();
  }

  #startServing({ role, leader, epoch }: PeerState): void {
    this.#incoming = undefined;
    this.counters.elections++;
    this.submitter.resubmit();
    this.#syncs.requests.askAgain();
    this.turns.request();
    this.environment.log("info", role === "leading" ? "Leading" : `Following peer ${leader}`, { role, epoch });
  }
}

/** A blank disk may have been given an id by an ensemble that never came to be. */
function idOf({ stored, layout }: Recovery): PeerId {
  return (stored.record.ensemble && layout.manifest.peerId) ?? NO_ID;
}
