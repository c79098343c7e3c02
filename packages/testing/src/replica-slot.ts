import { EventEmitter } from "node:events";
import { rm } from "node:fs/promises";
import { nodeRuntime, sleep } from "@pocketzoo/client";
import {
  ListenError,
  PeerClosedError,
  type PeerStatus,
  type Replica,
  type ReplicaOptions,
  startReplica,
} from "@pocketzoo/replication";
import { ignore } from "@pocketzoo/utilities";
import type { LinkGate } from "./link-gate.ts";
import { freePort } from "./loopback-server.ts";
import type { Slot } from "./test-group.ts";

const LISTEN_ATTEMPTS_MAX = 5;
const POLL_INTERVAL_MS = 1;

export interface ReplicaPlan<Command, Result> {
  readonly options: Omit<ReplicaOptions, "machine"> & { readonly id: number; readonly dataDir: string };
  /** It serves the replica's address in `peers`. */
  readonly gate: LinkGate;
  newMachine(): ReplicaOptions<Command, Result>["machine"];
}

/** One replica's id, directory and address. It is watched in place of whichever handle it holds. */
export class ReplicaSlot<Command, Result> extends EventEmitter implements Slot<Replica<Command, Result>> {
  readonly id: number;
  readonly watchable: this = this;
  handle: Replica<Command, Result>;
  isStopped = false;
  readonly #plan: ReplicaPlan<Command, Result>;
  #failure: Error | undefined;

  static async start<Command, Result>(plan: ReplicaPlan<Command, Result>): Promise<ReplicaSlot<Command, Result>> {
    return new ReplicaSlot(plan, await launch(plan));
  }

  private constructor(plan: ReplicaPlan<Command, Result>, replica: Replica<Command, Result>) {
    super();
    this.setMaxListeners(0);
    this.id = plan.options.id;
    this.#plan = plan;
    this.handle = this.#watched(replica);
  }

  get state(): Pick<Replica, "role"> {
    return this.handle;
  }

  status(): Promise<PeerStatus> {
    return this.handle.status();
  }

  stopReason(): Error {
    return this.#failure ?? new PeerClosedError(`Replica ${this.id} is stopped. Start it with restart(${this.id}).`);
  }

  stop(): Promise<void> {
    return this.handle.close();
  }

  async restart(wipe: boolean): Promise<void> {
    await this.stop();
    if (wipe) await rm(this.#plan.options.dataDir, { recursive: true, force: true });
    this.handle = this.#watched(await launch(this.#plan));
    this.isStopped = false;
    this.emit("state");
  }

  async partitionFrom(ids: readonly number[]): Promise<void> {
    this.#plan.gate.block(ids);
    // The links that it dialled are broken by the others' gates. No event tells when it has noticed.
    for (; ; await sleep(nodeRuntime, POLL_INTERVAL_MS)) {
      const { members = [] } = (await this.status().catch(ignore)) ?? {};
      if (members.every(({ id, zxid }) => !ids.includes(id) || zxid === undefined)) return;
    }
  }

  #watched(replica: Replica<Command, Result>): Replica<Command, Result> {
    replica.on("role", () => this.emit("state"));
    return replica.once("close", (failure) => {
      this.#plan.gate.port = undefined;
      this.#failure = failure;
      this.isStopped = true;
      this.emit("stopping");
    });
  }
}

/** The gate keeps the address, so each start may listen on any port that is free. */
async function launch<Command, Result>(plan: ReplicaPlan<Command, Result>): Promise<Replica<Command, Result>> {
  const machine = plan.newMachine();
  for (let attempt = 1; ; attempt++) {
    const listenPort = await freePort();
    try {
      const replica = await startReplica({ ...plan.options, listenPort, machine });
      plan.gate.port = listenPort;
      return replica;
    } catch (error) {
      if (!(error instanceof ListenError) || attempt === LISTEN_ATTEMPTS_MAX) throw error;
    }
  }
}
