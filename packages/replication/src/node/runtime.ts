import { randomBytes } from "node:crypto";
import type { Worker } from "node:worker_threads";
import { clearInterval, monotonicMs, setImmediate, setInterval, setTimeout, wallMs } from "@pocketzoo/protocol";
import { DirectoryDisk, type Disk, type Layout, MemoryDisk, type MemoryFiles } from "@pocketzoo/storage";
import { DISK_WORKER_SOURCE } from "../generated/worker-source.ts";
import type { Environment } from "../logic/environment.ts";
import type { Replicator } from "../logic/replicator.ts";
import type { ReplicationSettings } from "../logic/settings.ts";
import { type DiskWriter, memoryWriter, WorkerWriter } from "./disk/disk-writer.ts";
import type { Directories, DiskBoot } from "./disk/messages.ts";
import { MemoryBudget } from "./memory-limit.ts";
import { LinkNetwork } from "./network/link-network.ts";
import type { ProcessShare } from "./process-share.ts";
import { spawnWorker } from "./spawn.ts";

/** Strangers can cause log lines, and each one is work for the application. */
const LOG_LINES_PER_SECOND_MAX = 100;

export type Storage = Directories | { readonly files: MemoryFiles };

export interface RuntimeOptions extends Pick<Environment, "stateChanged" | "fail"> {
  readonly storage: Storage;
  readonly share: ProcessShare;
  readonly log: Environment["log"] | undefined;
  /** Gives `host:port` of every replica, or rejects with the reason. It answers within seconds. */
  readonly discover: (() => Promise<readonly string[]>) | undefined;
  /** In place of a share of the process's memory. */
  readonly stateBytesMax?: number | null;
}

/** Gives a replica's logic real clocks, sockets and files, on the thread that makes it. */
export class Runtime {
  readonly environment: Environment;
  readonly network: LinkNetwork;
  readonly disk: Disk;
  readonly #memory: MemoryBudget;
  /** Undefined in memory. */
  readonly #diskWorker: Worker | undefined;
  #writer: DiskWriter | undefined;
  #replicator: { close(): void } | undefined;
  #ticker: NodeJS.Timeout | undefined;

  constructor({ storage, share, log, discover, stateBytesMax, stateChanged, fail }: RuntimeOptions) {
    const { replicaCount, lookupSlot } = share;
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
      discover: discover && ((done) => void this.network.list(discover).then(done)),
      persist: (writes) => this.#writer?.persist(writes),
      stateBytesMax: () => stateBytesMax ?? this.#memory.stateBytesMax,
      log: log ? rateLimited(log) : () => {},
      stateChanged,
      fail,
    };
    this.network = new LinkNetwork(this.environment.log, lookupSlot);
  }

  /** The settings, lowered to fit this process's memory. */
  fit<Settings extends ReplicationSettings>(settings: Settings): Settings {
    return { ...settings, zab: this.#memory.fit(settings.zab) };
  }

  start<Waiter>(replicator: Replicator<Waiter>, layout: Layout): void {
    this.#replicator = replicator;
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
    this.#replicator?.close();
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
