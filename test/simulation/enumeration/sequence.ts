/** Runs one sequence of events on one deployment, heals everything, and judges what is left. */
import { demand } from "../../history/check.ts";
import { reportingSeed } from "../scenario.ts";
import { Applications, WRITES } from "./applications.ts";
import { Deployment, FAILURE_MS, type Mode, type Replica } from "./deployment.ts";
import { backUp, EVENTS, type Scene, type Target } from "./events.ts";
import { Oracle } from "./oracle.ts";

export const STARTS = ["alone", "three", "observed", "grown"] as const;

export interface Step {
  readonly event: string;
  readonly target: Target;
  /** It comes once things have settled, and not straight after the one before. */
  readonly waits: boolean;
  /** It is undone after this many further events. Default: when everything is healed. */
  readonly lasts?: number;
}

export interface Sequence {
  readonly seed: number;
  readonly mode: Mode;
  readonly start: (typeof STARTS)[number];
  readonly steps: readonly Step[];
  readonly recoverAfterMs?: number;
}

const PATIENCE_MS = 25_000;
/** Enough to notice a silence, move a vote, or found an ensemble. */
const SETTLE_MS = 5 * FAILURE_MS;
const POLL_MS = 100;

/** The result has no `passed` if a step has no such target. */
export async function runSequence(sequence: Sequence) {
  const run = new Run(sequence);
  return (await reportingSeed(sequence.seed, run.deployment, () => run.play())).counts;
}

class Run implements Scene {
  readonly deployment: Deployment;
  readonly oracle: Oracle;
  readonly applications: Applications;
  backup: Scene["backup"];
  readonly #sequence: Sequence;
  readonly #undos = new Map<() => void, number>();
  #leader: Replica | undefined;
  #same: Replica | undefined;

  constructor(sequence: Sequence) {
    this.#sequence = sequence;
    this.deployment = new Deployment(sequence.seed, sequence.mode);
    this.oracle = new Oracle(this.deployment);
    this.applications = new Applications(this.deployment, this.oracle);
    this.deployment.onRemove = (replica) => this.applications.stop(replica);
    this.deployment.onStart = (replica) => {
      this.oracle.observe(replica);
      this.applications.start(replica);
    };
  }

  async play(): Promise<Record<string, number>> {
    const { deployment, oracle } = this;
    const { world } = deployment;
    await this.#begin();
    for (const [at, { event, target, waits, lasts = Infinity }] of this.#sequence.steps.entries()) {
      if (at > 0) await (waits ? this.#settle() : world.run(world.random.scale(1, 400)));
      this.#undo((until) => until <= at);
      const replicas = this.#aim(target);
      if (!replicas && this.#sequence.steps.length <= 2) return { inapplicable: 1 };
      if (!replicas) continue;
      world.note(`EVENT ${event} ${replicas.map(({ host }) => host)}`);
      const undo = EVENTS[event].act(this, replicas);
      if (typeof undo === "function") this.#undos.set(undo as () => void, at + 1 + lasts);
      oracle.review(false);
    }
    await this.#settle();
    await this.#heal();
    await this.#verify();
    return {
      passed: 1,
      excused: Number(oracle.used.size > 0),
      ...Object.fromEntries([...oracle.used].map((row) => [row, 1])),
    };
  }

  async #begin() {
    const { deployment, applications } = this;
    const { start, mode, steps, recoverAfterMs = null } = this.#sequence;
    const whole = () => this.#demandSoon(() => this.#isWhole(), "the first ensemble comes up");
    const written = (count = applications.written.length) =>
      this.#demandSoon(() => applications.written.length > count, "a write is made");
    if (steps.some(({ event }) => event === "listOtherEnsemble")) {
      const unrelated = deployment.restart(deployment.add({ group: "unrelated", isForeign: true }));
      await this.#demandSoon(() => unrelated.logic.replicator.state.isReady, "the unrelated ensemble comes up");
    }
    for (let count = 0; count < { alone: 1, three: 3, observed: 4, grown: 3 }[start]; count++) {
      deployment.roles.set(deployment.add({ isAlone: start === "alone" }).peerId, count < 3 ? "voter" : "observer");
    }
    for (const replica of deployment.replicas) deployment.restart(replica);
    await whole();
    await written(0);
    for (const replica of deployment.replicas) replica.image = this.oracle.copy(replica.disk, true);
    this.backup = backUp(this.#leader);

    if (start === "alone") deployment.restart(Object.assign(this.#leader, { isAlone: false }));
    if (start === "grown") {
      deployment.discovery.voters = mode === "discover" ? 5 : null;
      for (const seats of [4, 5]) {
        EVENTS.add.act(this, []);
        await this.#demandSoon(
          () => this.#isWhole() && this.#leader.logic.replicator.zab.membership.seats.length === seats,
          "it grows",
        );
      }
    }
    await whole();
    await written();
    deployment.discovery.recoverAfterMs = recoverAfterMs;
  }

  #aim(target: Target) {
    const { replicas } = this.deployment;
    if (target === "none") return [];
    if (target === "all") return replicas.length > 0 ? replicas : undefined;
    this.#isWhole();
    const leader = replicas.includes(this.#leader) ? this.#leader : replicas[0];
    const votes = ({ logic }: Replica) =>
      logic?.replicator.zab.membership?.seats.some(({ id }) => id === logic.replicator.zab.id) ?? true;
    const others = replicas.filter((each) => each !== leader && each !== this.#same);
    const found = {
      leader,
      follower: others.find(votes),
      observer: others.find((each) => !votes(each)),
      same: this.#same !== leader && replicas.includes(this.#same) ? this.#same : undefined,
    }[target];
    this.#same = found ?? this.#same;
    return found && [found];
  }

  #undo(isDue: (until: number) => boolean) {
    for (const [undo, until] of this.#undos) if (isDue(until) && this.#undos.delete(undo)) undo();
  }

  /** Every replica is ready under one leader, and no change is under way. */
  #isWhole() {
    const { replicas } = this.deployment;
    const leaders = replicas.filter(({ logic }) => logic?.replicator.state.role === "leading");
    this.#leader = leaders.find((each) => this.deployment.connects(each, each) && !each.isCutOff) ?? this.#leader;
    const { zab } = leaders[0]?.logic.replicator ?? {};
    const follows = ({ logic }: Replica) =>
      logic?.replicator.state.isReady && logic.replicator.zab.record.ensemble.id === zab.record.ensemble.id;
    return leaders.length === 1 && zab.canProposeMembership && replicas.every(follows);
  }

  async #until(holds: () => unknown, limitMs: number) {
    for (let ms = 0; ms < limitMs && !holds(); ms += POLL_MS) await this.deployment.world.run(POLL_MS);
    return Boolean(holds());
  }

  async #demandSoon(holds: () => unknown, promise: string) {
    demand(await this.#until(holds, PATIENCE_MS), promise);
  }

  /** An ensemble whose quorum is healthy serves, whatever else is going on. */
  async #settle() {
    const { deployment, oracle } = this;
    await deployment.world.run(FAILURE_MS);
    const isCalm = () =>
      this.#undos.size === 0 &&
      this.#isWhole() &&
      this.#leader.logic.replicator.zab.membership.members.length === deployment.replicas.length;
    await this.#until(isCalm, SETTLE_MS - FAILURE_MS);
    oracle.review(true);
    const serves = () =>
      deployment.replicas.some(
        (each) => each.logic?.replicator.state.role === "leading" && deployment.connects(each, each),
      );
    await this.#demandSoon(() => !oracle.expectsService() || serves(), "a healthy quorum serves");
  }

  /** Ends every fault, and brings the deployment back to its size, as an orchestrator would. */
  async #heal() {
    const { deployment, oracle } = this;
    deployment.world.note("HEALING");
    this.#undo(() => true);
    for (const replica of deployment.machines.filter(({ isForeign }) => isForeign)) {
      demand(
        replica.group !== "unrelated" || replica.logic?.replicator.state.isReady,
        "an ensemble that was only listed goes on",
      );
      deployment.remove(replica);
    }
    // A replica that is leaving takes up to ten seconds.
    await this.#until(
      () => deployment.replicas.every(({ process, stopping }) => !process || process !== stopping),
      PATIENCE_MS,
    );
    for (const replica of deployment.replicas) replica.group = "main";
    this.#refill();
    // Where help may be due it comes sooner, which saves time.
    const mayNeedHelp = () =>
      oracle.expectsTrouble || oracle.isQuorumLost() || deployment.replicas.some((each) => this.#isSeed(each));
    await this.#until(() => this.#isWhole() || mayNeedHelp(), PATIENCE_MS);
    const sinceMs = deployment.world.nowMs;
    await this.#until(() => this.#isWhole() || deployment.world.nowMs - sinceMs >= this.#helpAfterMs(), PATIENCE_MS);
    await this.#helpUntilWhole();
  }

  async #helpUntilWhole() {
    for (let helps = 0; !(await this.#until(() => this.#isWhole(), helps === 0 ? 0 : PATIENCE_MS)); helps++) {
      demand(helps < 4, "the manual's remedies bring it back");
      await this.#help();
    }
  }

  /** Two ensembles that meet take longer than a founding does. */
  #helpAfterMs() {
    return this.oracle.isSplit ? 3 * SETTLE_MS : this.oracle.isQuorumLost() ? FAILURE_MS : 2 * SETTLE_MS;
  }

  #refill() {
    const { deployment } = this;
    const { mode, roles, discovery } = deployment;
    if (mode === "discover") {
      while (deployment.replicas.length < (discovery.voters ?? 3)) deployment.add();
    } else {
      const members = this.oracle.newest()?.logic.replicator.zab.membership.members ?? deployment.peers;
      for (const { id, role } of members) if (!roles.has(id)) roles.set(id, role);
      for (const peerId of roles.keys()) {
        const host = deployment.peers.find(({ id }) => id === peerId).address.split(":")[0];
        if (!deployment.replicas.some((each) => each.peerId === peerId)) deployment.add({ peerId, host });
      }
      // With no membership stored anywhere, the lists are all that there is, and the deployment gives all the same one.
      const idsOf = (list) => `${list.map(({ id, role }) => `${id} ${role}`).sort()}`;
      const isOutdated = ({ logic }: Replica) => logic && idsOf(logic.settings.members) !== idsOf(deployment.peers);
      if (!this.oracle.newest()) for (const each of deployment.replicas.filter(isOutdated)) deployment.restart(each);
    }
    for (const replica of deployment.replicas) if (!replica.logic && !replica.refusal) deployment.restart(replica);
  }

  #isSeed({ logic }: Replica) {
    return logic && !logic.replicator.zab.record.ensemble && logic.replicator.zab.position.lastZxid > 0n;
  }

  /** Does what the manual says, if a row of "Not promised" allows that it is needed. */
  async #help() {
    const { deployment, oracle } = this;
    const { replicas, world } = deployment;
    const empty = (replica: Replica) => deployment.restart(replica, deployment.blankDisk());
    const kept = replicas.find(({ logic }) => logic?.replicator.state.role === "leading") ?? oracle.newest();
    const serves = kept?.logic.replicator.zab.role === "leading";
    const [seeds, strays] = [
      replicas.filter((each) => this.#isSeed(each)),
      replicas.filter(({ logic }) => !logic?.replicator.state.isReady),
    ];
    const isOther = ({ logic }: Replica) =>
      !logic ||
      ![undefined, kept?.logic.replicator.zab.record.ensemble.id].includes(logic.replicator.zab.record.ensemble?.id);
    world.note("HELPING");
    // Restored data beside an ensemble's is an operator's mistake, and the status says to empty one of them.
    if (kept && seeds.length > 0) return seeds.map(empty);
    // So is a peer whose addPeer was cut short, and never made again.
    const isUnadded = ({ id }) =>
      serves && !kept.logic.replicator.zab.membership.members.some((member) => member.id === id);
    const unadded = deployment.peers
      .filter(({ id }) => strays.some((each) => each.peerId === id && !isOther(each)))
      .filter(isUnadded);
    if (deployment.mode === "peers" && unadded.length > 0 && !oracle.isSplit)
      return world.watch(deployment.reconfigure(kept, unadded, []));
    if (!serves && oracle.isQuorumLost()) oracle.admit("a quorum of disks is lost");
    const problems = strays.map(
      ({ host, logic, refusal }) => `${host}: ${refusal?.message ?? logic?.replicator.status().problem}`,
    );
    oracle.breach(serves ? "replica" : "service", `${problems.join("\n")}`);
    const emptied = replicas.filter(
      (each) =>
        isOther(each) ||
        each.logic.replicator.zab.divergedLeader !== undefined ||
        (serves && (strays.includes(each) || each.logic.replicator.state.leader !== kept.logic.replicator.zab.id)),
    );
    for (const replica of emptied) empty(replica);
    // A rollback may have undone a move, and the log then says that addPeer gives a peer its new address.
    const isMisplaced = ({ id, address }) =>
      kept.logic.replicator.zab.membership.members.some((member) => member.id === id && member.address !== address);
    const misplaced = serves && deployment.mode === "peers" ? deployment.peers.filter(isMisplaced) : [];
    if (misplaced.length > 0) world.watch(deployment.reconfigure(kept, misplaced, []));
    if (serves || !kept) return;
    oracle.isRecoveryAsked = true;
    await this.#until(() => this.#isWhole(), emptied.length > 0 ? SETTLE_MS : 0);
    EVENTS.recover.act(this, [oracle.newest() ?? kept]);
  }

  async #verify() {
    const { deployment, applications, oracle } = this;
    const { length } = applications.written;
    const writes = () => this.#until(() => applications.written.length > length && this.#isWhole(), PATIENCE_MS);
    let hasWritten = await writes();
    // Replicas that have just thawed look whole, until they learn of a split.
    if (!hasWritten && oracle.isSplit && !this.#isWhole()) hasWritten = await this.#helpUntilWhole().then(writes);
    if (!hasWritten) {
      demand(this.#isWhole(), "it stays whole");
      oracle.breach("grants", "the lock is not granted again");
    }
    const stored = () => (this.#leader.logic.tree.children(WRITES) ?? []).map((name) => `${WRITES}/${name}`).sort();
    const written = [...applications.written];
    await deployment.world.run(POLL_MS);
    const present = new Set(stored());
    for (const { path, sentAtMs } of written) {
      if (!present.has(path)) oracle.breach("writes", `${path} was acknowledged, and is gone`, sentAtMs);
    }
    const isCurrent = (replica: Replica) => `${applications.viewOf(replica) ?? stored()}` === `${stored()}`;
    if (!(await this.#until(() => deployment.replicas.every(isCurrent), PATIENCE_MS)))
      oracle.breach("feeds", "a feed shows another history");
  }
}
