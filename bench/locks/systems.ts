/** How an application takes a lock with each system, as that system's own documentation has it. */

import { withLock } from "@pocketzoo/recipes";
import { type ApplicationSetup, startOwnPeer } from "../harness/application-setup.ts";

export const LOCKS = "/locks";
const LEASE_MS = 10_000;

export type Setup = ApplicationSetup<keyof typeof SYSTEMS>;

export interface Locker {
  readonly isBesideLeader: boolean;
  /** Rejects rather than run `task` without the lock. */
  withLock(name: string, task: () => Promise<void>): Promise<unknown>;
  /** What its locks have left that is yet to be swept. */
  countNodes?(): Promise<number>;
}

async function pocketzoo(setup: Setup): Promise<Locker> {
  const peer = await startOwnPeer(setup);
  const zk = await peer.connect();
  await zk.create(LOCKS).catch((error) => {
    if (error.code !== "NODE_EXISTS") throw error;
  });
  return {
    isBesideLeader: peer.role === "leading",
    withLock: (name, task) => withLock(zk, `${LOCKS}/${name}`, task),
    countNodes: () => zk.countDescendants(LOCKS),
  };
}

async function redlock({ host, ports }: Setup): Promise<Locker> {
  const [{ Redis }, { default: Redlock }] = await Promise.all([import("ioredis"), import("redlock")]);
  const locks = new Redlock(ports.map((port) => new Redis({ host, port, enableAutoPipelining: true })));
  return { isBesideLeader: false, withLock: (name, task) => locks.using([name], LEASE_MS, task) };
}

/** The client's own `lock` grants a lease each time. All these share one, so that each takes only two writes. */
async function etcd({ host, ports, index }: Setup): Promise<Locker> {
  const { Etcd3 } = await import("etcd3");
  const client = new Etcd3({ hosts: `${host}:${ports[index]}` });
  const leaseId = await client.lease(LEASE_MS / 1000).grant();
  const status = await client.maintenance.status();
  return {
    isBesideLeader: status.leader === status.header.member_id,
    async withLock(name, task) {
      const claim = client.put(name).value("").lease(leaseId);
      const { succeeded } = await client.if(name, "Create", "==", 0).then(claim).commit();
      if (!succeeded) throw new Error(`etcd's lock ${name} was not free.`);
      await task();
      await client.delete().key(name);
    },
  };
}

export const SYSTEMS = { Pocketzoo: pocketzoo, Redlock: redlock, etcd };
