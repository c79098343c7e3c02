/** What happens to a deployment. Each event is tried on every kind of target, and none is ever held back. */
import { importTree } from "@pocketzoo/core";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { chunksOf } from "@pocketzoo/replication/internals";
import { seed } from "@pocketzoo/storage";
import type { Applications } from "./applications.ts";
import { addressOf, type Deployment, type Mode, type Replica } from "./deployment.ts";
import type { Oracle } from "./oracle.ts";

export interface Scene {
  readonly deployment: Deployment;
  readonly oracle: Oracle;
  readonly applications: Applications;
  /** The data as it was before the first event. */
  backup: { zxid: bigint; chunks: Uint8Array[] };
}

/** "same" is the replica that the event before was aimed at. */
export type Target = "leader" | "follower" | "observer" | "same" | "all" | "none";

interface Event {
  readonly targets: Target[];
  readonly only?: Mode;
  /** May return what undoes it. */
  act(scene: Scene, replicas: Replica[]): unknown;
}

const ONE: Target[] = ["leader", "follower", "observer", "same"];
const ANY: Target[] = [...ONE, "all"];
const CLOSE_MS = 2000;
const LEAVE_MS = 10_000;

export function backUp({ logic }: Replica) {
  const { zxid } = logic.replicator.applied;
  return {
    zxid,
    chunks: [...chunksOf(new TreeMachine(importTree(logic.tree.nodes(), zxid)).snapshot())].map(Buffer.from),
  };
}

const restartAll =
  ({ deployment }: Scene, replicas: Replica[]) =>
  () => {
    for (const replica of replicas)
      if (deployment.machines.includes(replica) && !replica.logic) deployment.restart(replica);
  };

/** Calls `then` once `call` has settled or taken `boundMs`, unless the replica has died by then. */
function whenDone(
  { deployment: { world } }: Scene,
  replica: Replica,
  boundMs: number,
  call: () => Promise<unknown>,
  then: () => void,
) {
  const { process } = replica;
  replica.stopping = process;
  const finish = () => process.run(() => replica.process === process && then());
  process?.run(() => {
    world.watch(call().then(() => world.after(0, finish)));
    world.after(boundMs, finish);
  });
}

/** All are stopped before any is started again, on the disk that `diskOf` gives. */
function replaceDisks(
  { deployment, oracle }: Scene,
  replicas: Replica[],
  diskOf: (replica: Replica) => Replica["disk"],
) {
  oracle.isDiskTouched = true;
  for (const replica of replicas) replica.stop("kill");
  const disks = replicas.map(diskOf);
  for (const [at, replica] of replicas.entries()) deployment.restart(replica, disks[at]);
}

function seeded({ deployment, backup }: Scene) {
  const disk = deployment.blankDisk();
  seed(disk, { ...backup, newDiskId: deployment.world.random.bytes(8).toString("hex") });
  return disk;
}

function copyEvents(kind: string, keepsIdentity: boolean): Record<string, Event> {
  const suspect = ({ oracle }: Scene, replicas: Replica[]) =>
    keepsIdentity && replicas.map((each) => oracle.suspect(each));
  return {
    [`${kind}Rollback`]: {
      targets: ANY,
      act(scene, replicas) {
        const { oracle, deployment } = scene;
        replaceDisks(scene, replicas, ({ image }) =>
          image ? oracle.copy(image, keepsIdentity) : deployment.blankDisk(),
        );
        suspect(scene, replicas);
      },
    },
    // With discovery, one copy is a further replica, and copies of all are told of each other until everything is healed.
    [`${kind}CopyBeside`]: {
      targets: ["leader", "follower", "all"],
      act(scene, originals) {
        const { deployment, oracle } = scene;
        const [isForeign, isWhole] = [deployment.mode === "peers", originals.length > 1];
        const group = isWhole ? `copies${deployment.machines.length}` : "main";
        const copies = originals.map(({ disk, peerId }) =>
          deployment.add({ disk: oracle.copy(disk, keepsIdentity), group, isForeign, ...(isForeign && { peerId }) }),
        );
        const placeOf = (id: number) => copies.find(({ peerId }) => peerId === id)?.host;
        const ownPeers = deployment.peers.map((each) => ({
          ...each,
          address: addressOf(placeOf(each.id) ?? "nowhere"),
        }));
        for (const copy of copies) if (isForeign && isWhole) copy.ownPeers = ownPeers;
        if (isWhole && !isForeign) oracle.admit("replicas told only of each other");
        oracle.isDiskTouched ||= !isForeign;
        for (const copy of copies) deployment.restart(copy);
        suspect(scene, copies);
      },
    },
    // One directory is baked into an image, and every replica starts from that.
    [`${kind}Image`]: {
      targets: ["leader"],
      only: "discover",
      act(scene, [{ disk }]) {
        const { deployment, oracle } = scene;
        while (deployment.replicas.length < 3) deployment.add();
        replaceDisks(scene, deployment.replicas, () => oracle.copy(disk, keepsIdentity));
      },
    },
  };
}

export const EVENTS: Record<string, Event> = {
  kill: {
    targets: ANY,
    act(scene, replicas) {
      for (const replica of replicas) replica.stop(scene.deployment.world.random.pick(["kill", "power"] as const));
      return restartAll(scene, replicas);
    },
  },
  // With a list of peers there is nothing to hand over, so a close is a kill.
  close: {
    targets: ANY,
    only: "discover",
    act(scene, replicas) {
      const handOver = async ({ logic }: Replica) => logic.replicator.handOver("close");
      for (const replica of replicas)
        whenDone(
          scene,
          replica,
          CLOSE_MS,
          () => handOver(replica),
          () => replica.stop("kill"),
        );
      return restartAll(scene, replicas);
    },
  },
  leave: {
    targets: ANY,
    act(scene, replicas) {
      const { deployment, oracle } = scene;
      oracle.isDiskTouched = true;
      const leave = async (replica: Replica) => {
        if (deployment.mode === "discover") return replica.logic.replicator.handOver("leave");
        if (!(await deployment.reconfigure(replica, [], [replica.peerId]))) return;
        deployment.roles.delete(replica.peerId);
        deployment.remove(replica);
      };
      for (const replica of replicas) {
        if (replica.logic)
          whenDone(
            scene,
            replica,
            LEAVE_MS,
            () => leave(replica),
            () => deployment.remove(replica),
          );
        else deployment.remove(replica);
      }
    },
  },
  freeze: {
    targets: ONE,
    act(_, replicas) {
      const processes = replicas.map(({ process }) => process);
      for (const process of processes) process?.freeze();
      return () => processes.map((process) => process?.thaw());
    },
  },
  wipe: { targets: ANY, act: (scene, replicas) => replaceDisks(scene, replicas, () => scene.deployment.blankDisk()) },
  fileMove: {
    targets: ANY,
    act: (scene, replicas) => replaceDisks(scene, replicas, ({ disk }) => scene.oracle.copy(disk, false)),
  },
  ...copyEvents("file", false),
  ...copyEvents("block", true),
  add: {
    targets: ["none"],
    act({ deployment }) {
      const replica = deployment.add();
      if (deployment.mode === "discover") return void deployment.restart(replica);
      const { peerId } = replica;
      deployment.roles.set(peerId, "observer");
      deployment.restart(replica);
      const joining = deployment.peers
        .filter(({ id }) => id === peerId)
        .map((each) => ({ ...each, role: "voter" as const }));
      const promote = (isMade: boolean) =>
        isMade && deployment.roles.has(peerId) && deployment.roles.set(peerId, "voter");
      deployment.world.watch(deployment.reconfigure(replica, joining, []).then(promote));
    },
  },
  swapAddresses: {
    targets: ["leader"],
    act({ deployment, applications }, [replica]) {
      const other = deployment.replicas.findLast((each) => each !== replica) ?? replica;
      const [host, otherHost] = [replica.host, other.host];
      // Every list of peers changes, so every peer restarts.
      const restarted = deployment.mode === "peers" ? deployment.replicas.filter(({ logic }) => logic) : [];
      for (const each of [replica, other, ...restarted]) each.stop("kill");
      for (const each of [replica, other]) applications.stop(each);
      deployment.move(replica, otherHost);
      deployment.move(other, host);
      [replica.isCutOff, other.isCutOff] = [other.isCutOff, replica.isCutOff];
      for (const each of new Set([replica, other, ...restarted])) deployment.restart(each);
    },
  },
  unlist: {
    targets: ONE,
    only: "discover",
    act(_, replicas) {
      for (const replica of replicas) replica.isListed = false;
      return () => replicas.map((replica) => Object.assign(replica, { isListed: true }));
    },
  },
  listDeadAddress: {
    targets: ["none"],
    only: "discover",
    act({ deployment: { stale } }) {
      stale.add("nowhere");
      return () => stale.delete("nowhere");
    },
  },
  listOtherEnsemble: {
    targets: ["none"],
    only: "discover",
    act({ deployment: { stale, machines } }) {
      const { host } = machines.find(({ group }) => group === "unrelated");
      stale.add(host);
      return () => stale.delete(host);
    },
  },
  partition: {
    targets: ONE,
    act({ deployment }, replicas) {
      for (const replica of replicas) deployment.cutOff(replica);
      return () => deployment.reconnect();
    },
  },
  // As the manual says: the applications stop, one directory gets the backup, and the others are emptied.
  restore: {
    targets: ["all"],
    act(scene, replicas) {
      const { deployment, applications } = scene;
      for (const replica of replicas) applications.stop(replica);
      replaceDisks(scene, replicas, (replica) =>
        replica === replicas.at(-1) ? seeded(scene) : deployment.blankDisk(),
      );
    },
  },
  restoreOne: {
    targets: ["leader"],
    act(scene, replicas) {
      for (const replica of scene.deployment.replicas) scene.applications.stop(replica);
      replaceDisks(scene, replicas, () => seeded(scene));
      for (const replica of scene.deployment.replicas) scene.applications.start(replica);
    },
  },
  recover: {
    targets: ["leader", "follower"],
    act({ oracle, deployment }, [{ process, logic }]) {
      oracle.isRecoveryAsked = true;
      process?.run(() =>
        deployment.world.watch(
          logic.replicator.recover().catch((error) => error.code === "RECOVERY_REFUSED" || Promise.reject(error)),
        ),
      );
    },
  },
  secondEnsemble: {
    targets: ["leader"],
    act(scene, [replica]) {
      const { deployment } = scene;
      if (deployment.mode === "peers") {
        // It has lost its disk, and has the options of a time when it was alone.
        replica.ownPeers = [
          { id: replica.peerId, role: "voter", address: addressOf(replica.host), clientAddress: null },
        ];
        deployment.cutOff(replica);
        replaceDisks(scene, [replica], () => deployment.blankDisk());
        replica.ownPeers = undefined;
        return () => deployment.reconnect();
      }
      const group = `second${deployment.machines.length}`;
      const replicas = Array.from({ length: deployment.discovery.voters ?? 3 }, () => deployment.add({ group }));
      for (const each of replicas) deployment.restart(each);
      return () => replicas.map((each) => Object.assign(each, { group: "main" }));
    },
  },
};
