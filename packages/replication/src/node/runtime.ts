import { randomBytes } from "node:crypto";
import type { Worker } from "node:worker_threads";
import { DirectoryDisk, type Disk, type Layout, MemoryDisk } from "@pocketzoo/storage";
import { spawnWorker } from "@pocketzoo/transport";
import {
  clearInterval,
  ignore,
  monotonicMs,
  setImmediate,
  setInterval,
  setTimeout,
  wallMs,
} from "@pocketzoo/utilities";
import { DISK_WORKER_SOURCE } from "../generated/worker-source.ts";
import type { Environment } from "../logic/environment.ts";
import type { ReplicatorOwner } from "../logic/replicator.ts";
import type { PeerState } from "../logic/reporting/status.ts";
import type { ReplicationSettings } from "../logic/settings.ts";
import type { ReplicaCalls } from "./calls.ts";
import { replicaCalls } from "./calls.ts";
import { type DiskWriter, memoryWriter, WorkerWriter } from "./disk/disk-writer.ts";
import type { DiskBoot } from "./disk/messages.ts";
import { HostDiscovery } from "./host-discovery.ts";
import { MemoryBudget } from "./memory-limit.ts";
import type { RuntimeBoot, RuntimeReport } from "./messages.ts";
import { LinkNetwork } from "./network/link-network.ts";

/** Strangers can cause log lines, and each one is work for the application. */
const LOG_LINES_PER_SECOND_MAX = 100;

export interface RuntimeOptions extends Pick<Environment, "fail"> {
  report(report: RuntimeReport): void;
  /** In place of a share of the process's memory. */
  readonly stateBytesMax?: number | null;
}

/** Gives a replica's logic real clocks, sockets and files, on the thread that makes it. */
export class ReplicaRuntime {
  readonly environment: Environment;
  readonly network: LinkNetwork;
  readonly disk: Disk;
  readonly discovery: HostDiscovery;
  readonly #memory: MemoryBudget;
  /** Undefined in memory. */
  readonly #diskWorker: Worker | undefined;
  #writer: DiskWriter | undefined;
  #owner: { readonly replicator: { readonly state: PeerState }; close(): void } | undefined;
  #ticker: NodeJS.Timeout | undefined;

  constructor({ storage, share, discover, isLogging }: RuntimeBoot, { report, fail, stateBytesMax }: RuntimeOptions) {
    const { replicaCount, lookupSlot } = share;
    this.discovery = new HostDiscovery(() => report({ type: "discover" }));
    const list = discover === "function" ? () => this.discovery.ask() : discover && (async () => discover);
    if ("files" in storage) {
      this.disk = new MemoryDisk(storage.files);
    } else {
      this.disk = new DirectoryDisk(storage.dataDir, storage.dataLogDir);
      // It starts while this thread reads the directory.
      this.#diskWorker = spawnWorker(DISK_WORKER_SOURCE, { ...storage, replicaCount } satisfies DiskBoot).on(
        "error",
        fail,
      );
    }
    this.#memory = new MemoryBudget(replicaCount, "files" in storage);
    this.environment = {
      monotonicMs,
      wallMs,
      randomBytes,
      defer: setImmediate,
      setTimer: (delayMs, task) => void setTimeout(task, delayMs),
      dial: (id, address) => this.network.dial(id, address),
      discover: list && ((done) => void this.network.list(list).then(done)),
      persist: (writes) => this.#writer?.persist(writes),
      stateBytesMax: () => stateBytesMax ?? this.#memory.stateBytesMax,
      log: isLogging
        ? rateLimited((level, message, fields) => report({ type: "log", level, message, fields }))
        : ignore,
      stateChanged: () => this.#owner && report({ type: "state", state: this.#owner.replicator.state }),
      fail,
    };
    this.network = new LinkNetwork(this.environment.log, lookupSlot);
  }

  /** The settings, lowered to fit this process's memory. */
  fit<Settings extends ReplicationSettings>(settings: Settings): Settings {
    return { ...settings, zab: this.#memory.fit(settings.zab) };
  }

  callsOf<Waiter>(owner: ReplicatorOwner<Waiter>): ReplicaCalls {
    return replicaCalls(owner, this);
  }

  start<Waiter>(owner: ReplicatorOwner<Waiter>, layout: Layout): void {
    const { replicator } = owner;
    this.#owner = owner;
    this.#writer = this.#diskWorker
      ? new WorkerWriter(this.#diskWorker, layout, replicator, this.environment.fail)
      : memoryWriter(this.disk, layout, replicator);
    this.network.accept = (wire) => replicator.acceptLink(wire);
    this.#ticker = setInterval(() => replicator.tick(), replicator.settings.tickMs);
    replicator.tick();
  }

  /** Closes the logic and the network at once, and resolves when the last writes are durable. */
  async stop(): Promise<void> {
    clearInterval(this.#ticker);
    this.#owner?.close();
    this.network.close();
    await this.#writer?.flushed();
  }

  /** Resolves once nothing can write to the directory. A worker that is stuck in a system call holds up only this. */
  async release(): Promise<void> {
    const ended = this.#diskWorker?.terminate();
    this.#diskWorker?.unref();
    await ended;
  }
}

function rateLimited(log: Environment["log"]): Environment["log"] {
  let second = 0;
  let lines = 0;
  return (level, message, fields) => {
    const now = Math.floor(monotonicMs() / 1000);
    lines = now === second ? lines + 1 : 1;
    second = now;
    if (lines <= LOG_LINES_PER_SECOND_MAX || level === "error") log(level, message, fields);
  };
}
