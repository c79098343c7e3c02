import { PeerLogic, type Settings } from "@pocketzoo/peer/logic";
import type { Environment } from "@pocketzoo/replication/internals";
import { Store } from "@pocketzoo/storage";
import type { Write } from "@pocketzoo/zab";
import type { Cluster } from "./cluster.ts";
import { DiskFault, SimulatedDisk } from "./disk.ts";
import { Process } from "./world.ts";

export type Death = "kill" | "power";

/** A host that runs the shipped peer logic and storage, through any number of lives. */
export class Machine {
  readonly id: number;
  host: string;
  settings: Settings;
  disk: SimulatedDisk;
  process: Process | undefined;
  logic: PeerLogic | undefined;
  /** The disk answers nothing before this. */
  stalledUntilMs = 0;
  /** Added to the time of every write. */
  slownessMs = 0;
  /** The errors that it has logged, in all its lives. */
  readonly alarms: string[] = [];
  /** What happens when the disk's countdown runs out. After a failed call the peer stops, much as if it were killed. */
  onDiskFault: () => void = () => this.stop("kill");
  onFailure: (error: unknown) => void = (error) => {
    throw error;
  };
  /** Someone has damaged the files on purpose, so the next start may find that. */
  isDamaged = false;
  readonly #cluster: Cluster;

  constructor(cluster: Cluster, settings: Settings, id = settings.id) {
    this.#cluster = cluster;
    this.id = id;
    this.host = `peer${id}`;
    this.settings = settings;
    this.disk = new SimulatedDisk(cluster.world.random);
  }

  start() {
    if (this.process) return;
    const { world, checker, segmentBytes } = this.#cluster;
    const process = new Process(world, this.host, this.#cluster.open !== PeerLogic.open);
    const queue: Write[] = [];
    let store: Store;
    this.process = process;
    world.note(`${this.host} starts`);

    // The disk's actor goes on while the peer's thread is frozen.
    const work = () => {
      if (!process.isAlive) return;
      if (world.nowMs < this.stalledUntilMs) return world.after(Math.min(50, this.stalledUntilMs - world.nowMs), work);
      const writes = queue.splice(0);
      this.#guard(() => {
        store.write(writes);
        world.after(0.01, () => process.run(() => this.logic.replicator.persisted(writes.length, 0)));
      });
    };
    const environment: Environment = {
      monotonicMs: () => process.monotonicMs(),
      wallMs: () => process.wallMs(),
      randomBytes: (length) => world.random.bytes(length),
      defer: (task) => world.after(world.random.next() * 0.2, () => process.run(() => this.#guard(task))),
      setTimer: (delayMs, task) => void process.setTimer(delayMs, task),
      dial: (id, address) => this.#cluster.dialPeer(process, id, address),
      discover: (done) => this.#cluster.discover?.(process, done),
      persist: (writes) => {
        if (queue.length === 0) world.after(world.random.scale(0.05, this.#cluster.fsyncMsMax) + this.slownessMs, work);
        queue.push(...writes);
      },
      stateBytesMax: () => 2 ** 30,
      fail: (error) => this.onFailure(error),
      log: (level, message) => {
        world.note(`${this.host}: ${message}`);
        if (level === "error") this.alarms.push(message);
      },
      stateChanged() {},
    };

    this.#guard(() => {
      const { logic, recovery } = this.#cluster.open(this.disk, this.settings, environment);
      checker.started(this, recovery.stored);
      store = new Store(this.disk, recovery.layout, segmentBytes);
      this.logic = logic;
      checker.observe(this);
      const tick = () => {
        this.logic.replicator.tick();
        process.setTimer(this.settings.tickMs, tick);
      };
      tick();
    });
  }

  /** A killed process leaves its page cache, and its kernel closes its sockets. A power cut does neither. */
  stop(death: Death) {
    const { world, network } = this.#cluster;
    if (this.process) {
      world.note(`${this.host} ${death === "kill" ? "is killed" : "loses power"}`);
      this.process.isAlive = false;
      for (const wire of network.wiresOf(this.process)) {
        wire.isMute ||= death === "power" && wire.remoteHost !== this.host;
        wire.close();
      }
      if (this.logic) this.#cluster.count(this.logic.replicator.counters);
    }
    this.process = undefined;
    this.logic = undefined;
    if (death === "power") this.disk.losePower();
  }

  wipe() {
    this.stop("kill");
    this.#cluster.world.note(`${this.host} is wiped`);
    this.#cluster.checker.retire(this);
    this.disk = new SimulatedDisk(this.#cluster.world.random);
    this.isDamaged = false;
  }

  /** The new disk holds all that the old one did, but is another directory. */
  copyDisk() {
    this.stop("kill");
    this.#cluster.world.note(`${this.host} moves to a copy of its disk`);
    this.#cluster.checker.copied(this);
    this.disk = this.disk.copy();
  }

  rollBack(older: SimulatedDisk) {
    this.stop("kill");
    this.#cluster.world.note(`${this.host} is rolled back`);
    this.#cluster.checker.retire(this);
    this.disk = older;
  }

  #guard(useDisk: () => void) {
    try {
      useDisk();
    } catch (error) {
      if (!(error instanceof DiskFault)) throw error;
      this.onDiskFault();
    }
  }
}
