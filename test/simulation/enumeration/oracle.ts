/**
 * Says what must hold, from the facts: which disks exist and what they hold, who is listed, and who can reach whom. A
 * breach of a promise fails the run, unless a fact has put a row of "Not promised" in force that covers it.
 */
import {
  comparePositions,
  type EnsembleRecord,
  epochAt,
  hasQuorum,
  quorumSize,
  type Zab,
  type Zxid,
} from "@pocketzoo/zab";
import { demand } from "../../history/check.ts";
import type { SimulatedDisk } from "../disk.ts";
import { DELAY_MS_MAX, type Deployment, type Replica } from "./deployment.ts";

type Breach = "writes" | "holders" | "tokens" | "feeds" | "service" | "replica" | "grants";

const SPLIT: Breach[] = ["writes", "holders", "tokens", "feeds", "service", "replica"];

/** The rows of "Not promised" in docs/guarantees.md, and what each excuses. The narrowest come first. */
const ROWS = {
  "a quorum of disks is lost": ["writes", "service", "replica"],
  "every disk is lost": ["writes", "holders", "service", "replica"],
  "a founding from old copies": ["writes", "holders", "replica"],
  "copies older than a growth": SPLIT,
  "a rollback with no witness": SPLIT,
  "an empty sole voter": SPLIT,
  "recoverAfterMs beside a cut-off majority": SPLIT,
  "replicas told only of each other": SPLIT,
} satisfies Record<string, Breach[]>;

export type Row = keyof typeof ROWS;

export class Oracle {
  /** The rows that have excused something. */
  readonly used = new Set<Row>();
  /** Someone has asked for a recovery. */
  isRecoveryAsked = false;
  /** A disk has been copied, rolled back, emptied or restored. */
  isDiskTouched = false;
  readonly #deployment: Deployment;
  /** When each last came into force. */
  readonly #inForce = new Map<Row, number>();
  /** Every id that a disk has had, or a disk that it was copied from. */
  readonly #ancestries = new WeakMap<SimulatedDisk, Set<string>>();
  /** Replicas on block copies, which only another can tell from their originals. */
  readonly #suspects = new Map<Replica, { diskId: string; epoch: number; zxid: Zxid }>();
  /** The latest start on each host, and whether the replica that ran there before was blank. */
  readonly #starts = new Map<string, { zab: Zab; atMs: number; replacesBlank: boolean }>();
  readonly #ensembleIds = new Set<string>();
  #acknowledgedZxid = 0n;
  #committedZxid = 0n;
  /** An ensemble was founded without commits that no client was told of. A disk that has them stays out. */
  #lacksCommits = false;
  #seatsMax = 0;
  #epochMax = 0;
  /** An ensemble was founded in an epoch that a lost one had reached: it had more elections than seconds. */
  #isClockBehind = false;

  constructor(deployment: Deployment) {
    this.#deployment = deployment;
  }

  get expectsTrouble() {
    return this.#inForce.size > 0;
  }

  get isSplit() {
    return [...this.#inForce.keys()].some((row) => ROWS[row] === SPLIT);
  }

  admit(row: Row) {
    if (!this.#inForce.has(row)) this.#deployment.world.note(`ORACLE ${row}`);
    this.#inForce.set(row, this.#deployment.world.nowMs);
  }

  /** A row that is no split excuses only what began before it came into force, at `sinceMs`. */
  breach(kind: Breach, what: string, sinceMs = 0) {
    if (kind === "tokens" && this.#isClockBehind) return void this.used.add("every disk is lost");
    if (kind === "replica" && this.#lacksCommits) return void this.used.add("a founding from old copies");
    // Where epochs repeat, a session cannot be seen to be ahead, and may resume beside a lock node that it had deleted.
    const rollback = "a rollback with no witness";
    if (kind === "grants" && this.#inForce.has(rollback)) return void this.used.add(rollback);
    const covers = (row: Row) =>
      (ROWS[row] as Breach[]).includes(kind) && (this.#inForce.get(row) ?? -1) >= (ROWS[row] === SPLIT ? 0 : sinceMs);
    const row = (Object.keys(ROWS) as Row[]).find(covers);
    demand(row, `${kind}: ${what}`);
    this.used.add(row);
  }

  acknowledged(zxid: Zxid) {
    this.#acknowledgedZxid = zxid;
  }

  copy(disk: SimulatedDisk, keepsIdentity: boolean) {
    const copy = disk.copy({ keepsIdentity });
    this.#ancestries.set(copy, new Set(this.#ancestries.get(disk)));
    return copy;
  }

  /** Follows a replica that has just started. */
  observe(replica: Replica) {
    const { zab } = replica.logic.replicator;
    const replacesBlank = this.#starts.get(replica.host)?.zab.position.lastZxid === 0n;
    this.#starts.set(replica.host, { zab, atMs: this.#deployment.world.nowMs, replacesBlank });
    const ancestry = this.#ancestries.get(replica.disk) ?? new Set();
    this.#ancestries.set(replica.disk, ancestry);
    const [takeWork, bind] = [zab.takeWork.bind(zab), zab.bind.bind(zab)];
    zab.takeWork = () => {
      ancestry.add(zab.record.diskId);
      // A copy that has served beside its original is a member of its own, and no longer stands for that.
      if (ancestry.size > 1 && zab.role !== "looking")
        for (const [id, { diskId }] of zab.notices()) if (id !== zab.id) ancestry.delete(diskId);
      if (!replica.isForeign) this.#seatsMax = Math.max(this.#seatsMax, zab.membership?.seats.length ?? 0);
      this.#epochMax = Math.max(this.#epochMax, replica.isForeign ? 0 : zab.record.currentEpoch);
      if (!replica.isForeign && zab.committed > this.#committedZxid) this.#committedZxid = zab.committed;
      return takeWork();
    };
    zab.bind = (ensemble) => {
      if (!this.#ensembleIds.has(ensemble.id) && !replica.isForeign) this.#judgeFounding(replica, ensemble);
      this.#ensembleIds.add(ensemble.id);
      bind(ensemble);
    };
  }

  suspect(replica: Replica) {
    const { record, position } = replica.logic?.replicator.zab ?? {};
    if (!record?.ensemble || replica.ownPeers) return;
    this.#suspects.set(replica, { diskId: record.diskId, epoch: record.acceptedEpoch, zxid: position.lastZxid });
  }

  /** After each event: a block copy is found out only if a replica that it can ask runs on the same disk, or saw it further on. */
  review(hasSettled: boolean) {
    const deployment = this.#deployment;
    for (const [replica, { diskId, epoch, zxid }] of this.#suspects) {
      const isFurther = (seen) =>
        seen.diskId === diskId && (seen.epoch > epoch || (seen.epoch === epoch && seen.zxid > zxid));
      const isWitness = (other: Replica) =>
        other !== replica &&
        deployment.connects(replica, other) &&
        deployment.lists(replica, other) &&
        (other.logic.replicator.zab.sightings.some(isFurther) ||
          (other.logic.replicator.zab.record.diskId === diskId && !this.#suspects.has(other)));
      const isUndoubted = !replica.logic || replica.logic.replicator.zab.record.diskId === diskId;
      if (isUndoubted && !deployment.replicas.some(isWitness)) this.admit("a rollback with no witness");
      if (hasSettled || !isUndoubted) this.#suspects.delete(replica);
    }
  }

  /** The replica with the newest history, among those that run. */
  newest() {
    return this.#byHistory()[0];
  }

  #byHistory() {
    return this.#deployment.replicas
      .filter(({ logic }) => logic?.replicator.zab.record.ensemble)
      .sort((a, b) => comparePositions(b.logic.replicator.zab.position, a.logic.replicator.zab.position));
  }

  /** The newest history whose seats can count. A change that never committed, and that only observers hold, is void. */
  #newestVoting() {
    const histories = this.#byHistory().map(({ logic }) => logic.replicator.zab);
    const counts = ({ id, membership, delivered, position }) =>
      membership.seats.some((seat) => seat.id === id) ||
      membership === delivered.membership ||
      position.lastZxid <= this.#committedZxid;
    return histories.find(counts) ?? histories[0];
  }

  /** Whether a quorum of the newest seats runs on its own disks, and can talk. */
  expectsService() {
    const deployment = this.#deployment;
    const { membership, isEmpty } = this.#newestVoting() ?? {};
    const runs = (_: number, diskId: string) =>
      deployment.replicas.some(
        (replica) =>
          deployment.connects(replica, replica) &&
          replica.logic.replicator.zab.record.diskId === diskId &&
          !(replica.isCutOff && membership.seats.length > 1),
      );
    // Discovery is trusted to list every running replica, and a directory that ran alone needs every answer.
    const isKnown = membership?.members.every(({ address }) => address !== "");
    return !this.isSplit && membership && !isEmpty && isKnown && hasQuorum(membership, runs);
  }

  /** With everything healed: whether so many of the newest seats' disks are gone that only a recovery can help. */
  isQuorumLost() {
    const { replicas, mode } = this.#deployment;
    const membership = this.#newestVoting()?.membership;
    // The only disk with data may be from before a growth, and refuse to run beside the voters that are listed now.
    if (!membership) return this.#seatsMax > 1 && replicas.some(({ refusal }) => /this peer alone/.test(`${refusal}`));
    const holders = replicas.filter(({ logic }) => logic?.replicator.zab.position.lastZxid > 0n);
    const descends = ({ disk }: Replica, diskId: string) => this.#ancestries.get(disk).has(diskId);
    const isIntact = (_: number, diskId: string) =>
      holders.some(({ logic }) => logic.replicator.zab.record.diskId === diskId);
    const seatsWithData = new Set(
      holders.flatMap((each) => membership.seats.findLast(({ diskId }) => descends(each, diskId)) ?? []),
    );
    const isAccountedFor = ({ diskId }) =>
      mode === "peers" || !diskId || holders.some((each) => descends(each, diskId));
    const canFound = membership.seats.every(isAccountedFor) && seatsWithData.size >= quorumSize(membership);
    return !hasQuorum(membership, isIntact) && !canFound;
  }

  #judgeFounding(founder: Replica, ensemble: EnsembleRecord) {
    const deployment = this.#deployment;
    const { zab } = founder.logic.replicator;
    if (this.#acknowledgedZxid === 0n) return;
    const others = deployment.replicas.filter((each) => each !== founder);
    const knowsLatest = deployment.replicas.some(
      (each) => deployment.connects(founder, each) && each.logic.replicator.zab.record.acceptedEpoch >= this.#epochMax,
    );
    this.#isClockBehind ||= !knowsLatest && epochAt(founder.process.wallMs()) <= this.#epochMax;
    const hasData = ({ disk }: Replica) => disk.list().some((name) => /^(log|snapshot)-/.test(name));
    const isBound = ({ logic }: Replica) => deployment.mode === "discover" && logic?.replicator.zab.record.ensemble;
    const untold = others.filter((each) => (hasData(each) || isBound(each)) && !deployment.lists(founder, each));
    const isRecovery = ensemble.isDeliberate && zab.record.ensemble !== null;
    const isUnasked = isRecovery && !this.isRecoveryAsked;
    demand(!isUnasked || deployment.discovery.recoverAfterMs, "nothing is recovered unasked", founder.host);
    demand(this.isDiskTouched || isRecovery || untold.length > 0, "an ensemble on its own disks is never founded anew");

    if (untold.length > 0) {
      const isEmptySoleVoter = ensemble.founders.seats.length === 1 && zab.position.lastZxid === 0n;
      const row =
        deployment.mode === "peers" && isEmptySoleVoter ? "an empty sole voter" : "replicas told only of each other";
      this.admit(isUnasked ? "recoverAfterMs beside a cut-off majority" : row);
    }
    if (ensemble.isDeliberate) return this.admit("a quorum of disks is lost");
    if (zab.position.lastZxid === 0n) {
      const told = others.filter((each) => hasData(each) && deployment.lists(founder, each));
      const isVoter = ({ peerId }: Replica) => ensemble.founders.seats.some(({ id }) => id === peerId);
      // One that replaced a blank replica during the founder's last round trip was never asked: its predecessor was.
      const wasAsked = ({ host }: Replica) => {
        const start = this.#starts.get(host);
        return !start?.replacesBlank || deployment.world.nowMs - start.atMs > 2 * DELAY_MS_MAX + 1;
      };
      const holder = told.find(
        (each) =>
          each.logic?.replicator.zab.position.lastZxid > 0n &&
          wasAsked(each) &&
          (deployment.mode === "discover" || isVoter(each)),
      );
      demand(!holder, "no empty ensemble is founded beside data", holder?.host);
      if (told.length > 0) this.admit("a quorum of disks is lost");
      return this.admit("every disk is lost");
    }
    const holds = ({ logic }: Replica) =>
      logic?.replicator.zab.hasReached(this.#acknowledgedZxid) &&
      logic.replicator.zab.position.lastZxid >= this.#acknowledgedZxid;
    this.#lacksCommits ||= zab.position.lastZxid < this.#committedZxid;
    if (holds(founder)) return;
    const better = others.find(
      (each) => holds(each) && deployment.lists(founder, each) && deployment.connects(founder, each),
    );
    demand(!better || this.isSplit, "the best history is founded from", better?.host);
    const hasGrown =
      zab.membership.seats.length < this.#seatsMax &&
      others.some((each) => !deployment.connects(founder, each) || untold.includes(each));
    this.admit(hasGrown ? "copies older than a growth" : "a founding from old copies");
  }
}
