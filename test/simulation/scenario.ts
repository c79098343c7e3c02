/** One seed's run: faults under load, then liveness with only a quorum healed, then convergence with all healed. */
import type { Client } from "@pocketzoo/client";
import { DEFAULT_SETTINGS } from "@pocketzoo/peer/logic";
import { inspect, readManifest } from "@pocketzoo/storage";
import { comparePositions, hasQuorum, latestMembershipOf, quorumSize } from "@pocketzoo/zab";
import { demand } from "../history/check.ts";
import type { Random } from "../history/random.ts";
import { untilAnswered } from "../history/workload.ts";
import { Cluster, memberOf, type Shape } from "./cluster.ts";
import { Nemesis } from "./faults.ts";
import { World } from "./world.ts";

export const FAULTS_MS = 4000;
export const LIVENESS_MS = 20_000;
const SESSION_TIMEOUT_MS_MAX = 2500;
/** The healed peers may still follow a leader that is slow, which is no lack of liveness. */
const PATIENT = { connectTimeoutMs: LIVENESS_MS, sessionTimeoutMs: LIVENESS_MS };

/** What the applications do, and how it is judged. */
export interface Load {
  /** It does not rely on leases, so sessions may be ended by force. */
  ignoresLeases?: boolean;
  /** It carries on when a full disk refuses its writes. */
  expectsRefusals?: boolean;
  /** Runs until `stop`. */
  drive(client: Client): Promise<void>;
  stop(): void;
  /** Called with everything healed, the drivers ended, and abandoned sessions expired. Returns counts to add up. */
  verify(clients: Client[]): Promise<Record<string, number>>;
}

export interface Result {
  counts: Record<string, number>;
  /** Equal for two runs of one seed. */
  fingerprint: string;
}

/** Tiny limits, so that snapshots, trimming, flow control and rollover all happen within seconds. */
export function drawShape(random: Random): Shape {
  const batchOutcomesMax = random.int(2, 24);
  const tailBytes = random.scale(300, 60_000);
  return {
    voters: random.pick([1, 2, 3, 3, 3, 3, 3, 3, 3, 4, 5, 5, 5, 7]),
    observers: Number(random.chance(0.2)),
    spares: random.pick([0, 0, 0, 0, 1, 2]),
    settings: {
      batchOutcomesMax,
      sessionTimeoutMinMs: 100,
      maxStallMs: random.int(500, 3000),
      sweepIntervalMs: random.int(200, 3000),
      historyBytesMax: tailBytes,
      tree: {
        ...DEFAULT_SETTINGS.tree,
        ephemeralsPerBatchMax: random.pick([0, 1, 10_000]),
        feedBatchBytesMax: 20 * batchOutcomesMax,
      },
      zab: {
        ...DEFAULT_SETTINGS.zab,
        failureTicks: random.int(3, 6),
        tailBytes,
        backlogBytesMax: tailBytes + random.scale(8000, 100_000),
        windowBytes: random.scale(600, 30_000),
        undeliveredBytesMax: random.scale(1500, 30_000),
        turnBytes: random.scale(300, 10_000),
        snapshotLogBytes: random.scale(2000, 40_000),
        counterMax: random.chance(0.2) ? batchOutcomesMax + random.int(40, 200) : DEFAULT_SETTINGS.zab.counterMax,
      },
    },
  };
}

export function simulate(seed: number, makeLoad: (cluster: Cluster) => Load): Promise<Result> {
  const world = new World(seed);
  const cluster = new Cluster(world, drawShape(world.random));
  return reportingSeed(seed, cluster, () => play(cluster, makeLoad(cluster)));
}

/** Rejects with an error that carries the seed and the end of the trace. */
export async function reportingSeed(
  seed: number,
  cluster: Cluster,
  run: () => Promise<Record<string, number>>,
): Promise<Result> {
  const { world, machines } = cluster;
  try {
    const counts = await run();
    for (const machine of machines) machine.stop("kill");
    return {
      counts: { ...counts, ...cluster.paths },
      fingerprint: `${world.eventCount} ${world.nowMs} ${cluster.checker.committed}`,
    };
  } catch (cause) {
    const states = machines.map(
      ({ host, logic }) =>
        `${host}: ${logic ? (logic.replicator.status().problem ?? logic.replicator.state.role) : "down"}`,
    );
    throw new Error(
      [`Seed ${seed} failed (${machines.length} machines): ${cause.message}`, ...world.trace, ...states].join("\n"),
      { cause },
    );
  }
}

async function play(cluster: Cluster, load: Load) {
  const { world, machines, checker } = cluster;
  const { random } = world;
  const nemesis = new Nemesis(cluster);
  nemesis.mayBreakLeases = load.ignoresLeases ?? false;
  nemesis.mayRefuseWrites = load.expectsRefusals ?? false;
  const finish = async <Value>(promise: Promise<Value>, what: string) => {
    const state = world.watch(promise);
    demand(await world.run(LIVENESS_MS, () => state.isDone), what);
    return state.value;
  };

  for (const machine of machines) world.after(random.scale(0.1, 150), () => machine.start());
  const connecting = Array.from({ length: random.int(2, 4) }, () => {
    const isEmbedded = random.chance(0.3);
    const sessionTimeoutMs = random.int(600, SESSION_TIMEOUT_MS_MAX);
    return cluster.connect(isEmbedded ? [random.pick(machines)] : machines, { isEmbedded, sessionTimeoutMs });
  });
  const driving = Promise.all(connecting.map(async (client) => load.drive(await client)));
  const admin = cluster.connect(machines, { isSuper: true, sessionTimeoutMs: SESSION_TIMEOUT_MS_MAX });
  world.watch(driving);
  world.watch(admin.then((client) => Object.assign(nemesis, { admin: client })));
  nemesis.start();
  await world.run(FAULTS_MS);
  nemesis.stop();
  load.stop();

  const quorum = drawQuorum(cluster);
  world.note(`HEALING ${quorum.map(({ host }) => host)}`);
  nemesis.heal(quorum);
  const write = cluster
    .connect(quorum, PATIENT)
    .then((client) => untilAnswered(client, () => client.set("/", "")).then(() => client.close()));
  const written = world.watch(write);
  const isLive = await world.run(LIVENESS_MS, () => written.isDone);
  // A change of membership that was under way may have moved the quorum beyond the healed peers, or onto a lost disk.
  const isHealed = (id: number, diskId: string) => quorum.includes(machines[id - 1]) && checker.mayVote(diskId);
  const memberships = isLive ? [] : storedMemberships(cluster);
  demand(isLive || memberships.some((membership) => !hasQuorum(membership, isHealed)), "a healed quorum commits");
  if (memberships.some((membership) => !cluster.canSpare(membership))) return { ...nemesis.counts, quorumLost: 1 };

  world.note("HEALING all");
  nemesis.heal(machines);
  wipeRefusedCopies(cluster);
  await finish(Promise.all([driving, write]), "every request ends once all is healed");
  const clients = await Promise.all(connecting);
  // A forced expiry may still wait in a peer that was cut off. A request queued behind it shows when it has landed.
  let landed = 0;
  if (checker.condemned.size > 0) {
    await world.run(LIVENESS_MS, () => machines.every(({ logic }) => logic.replicator.state.isReady));
    for (const { logic } of machines) logic.expireSession(0, () => landed++);
    await world.run(LIVENESS_MS, () => landed === machines.length);
  }
  const isSettled = () =>
    machines.every(
      ({ logic }) => logic.replicator.state.isReady && logic.replicator.zab.delivered.zxid === checker.committed,
    ) &&
    [...clients, nemesis.admin].every(
      (client) => client?.state === "connected" && machines[0].logic.tree.sessions.has(Number(client.session.id)),
    ) &&
    [...machines[0].logic.tree.sessions.values()].filter(({ timeoutMs }) => timeoutMs <= SESSION_TIMEOUT_MS_MAX)
      .length ===
      clients.length + 1 &&
    hasNoOrphans(machines[0].logic.tree);
  demand(await world.run(LIVENESS_MS, isSettled), "every peer catches up and is seated, and abandoned sessions expire");
  for (const machine of machines) checker.checkState(machine, true);
  return {
    ...nemesis.counts,
    quorumMoved: Number(!isLive),
    ...(await finish(load.verify(clients), "the final reads end")),
  };
}

/**
 * Two kinds of directory are let in only once an operator has emptied them: a copy that is not a member, which has no
 * known address, and one with entries beyond the copies that the ensemble was founded from.
 */
export function wipeRefusedCopies(cluster: Cluster) {
  const zab = cluster.leader?.logic.replicator.zab;
  const isSettled = zab && zab.membership === zab.delivered.membership && !zab.membership.goal;
  for (const machine of isSettled ? cluster.machines : []) {
    const { record, role, position } = machine.logic.replicator.zab;
    const isMember = zab.membership.members.some(({ id }) => id === machine.id);
    const isStranger = record.doubt && !isMember;
    const source = zab.record.ensemble.sources?.find(({ id }) => id === record.ensemble?.id);
    if (role !== "looking" || !(isStranger || (source && comparePositions(position, source) > 0))) continue;
    machine.wipe();
    machine.settings = {
      ...machine.settings,
      members: [...zab.membership.members, ...(isMember ? [] : [memberOf(machine.id, "observer")])],
    };
    machine.start();
  }
  cluster.world.after(1000, () => wipeRefusedCopies(cluster));
}

/** The latest membership on each disk, or on each that has data. */
export function storedMemberships({ machines }: Cluster, needsData = false) {
  return machines.flatMap(({ disk, isDamaged }) => {
    const manifest = isDamaged ? undefined : readManifest(disk);
    if (!manifest?.record.ensemble) return [];
    const { stored } = inspect(disk, manifest, () => {});
    return needsData && stored.entries.length === 0 && stored.checkpoint.zxid === 0n ? [] : latestMembershipOf(stored);
  });
}

/** As few peers as make a quorum of every membership still in play. Founding needs them all, as do copied disks. */
function drawQuorum(cluster: Cluster) {
  const memberships = storedMemberships(cluster);
  if (cluster.checker.committed === 0n || memberships.length === 0) return cluster.machines;
  const order = cluster.world.random.shuffled(cluster.machines);
  const chosen = new Set<number>();
  for (const membership of memberships) {
    const holds = ({ id }) =>
      membership.seats.some((seat) => seat.id === id && seat.diskId && cluster.checker.mayVote(seat.diskId));
    if (order.filter(holds).length < quorumSize(membership)) return cluster.machines;
    for (const { id } of order.filter(holds).slice(0, quorumSize(membership))) chosen.add(id);
  }
  return cluster.machines.filter(({ id }) => chosen.has(id));
}

function hasNoOrphans(tree) {
  return [...tree.sessions.keys()].flatMap((id) => tree.ephemerals(id)).length === tree.ephemeralCount;
}
