import { Peer, PeerThread } from "@pocketzoo/peer/internals";
import type { SiblingRegistry, Watchable } from "@pocketzoo/replication/internals";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { Slot } from "./test-group.ts";

/** One peer's id, port and partition, which stay the same across its restarts. */
export class PeerSlot implements Slot<Peer> {
  readonly id: number;
  readonly port: number;
  worker: PeerThread;
  handle: Peer;
  readonly #registry: SiblingRegistry;
  /** The peers on the other side of a partition. */
  #partitionedFrom: readonly number[] = [];

  constructor(worker: PeerThread, registry: SiblingRegistry) {
    this.id = worker.lifecycle.configuration.settings.id;
    this.port = worker.ports.clientPort as number;
    this.worker = worker;
    this.handle = new Peer(worker);
    this.#registry = registry;
  }

  get watchable(): Watchable {
    return this.worker.lifecycle;
  }

  async stop(): Promise<void> {
    await this.worker.stopForRestart();
  }

  async restart(wipe: boolean): Promise<void> {
    const files = await this.worker.stopForRestart();
    if (!files && !wipe) {
      throw new InvalidOptionError(
        `Peer ${this.id} failed or was closed, and its data went with it. Use stop(${this.id}), or restart it with wipe: true.`,
      );
    }
    const { lifecycle, ports } = this.worker;
    const last = lifecycle.configuration;
    const { plain, secure } = last.clientPorts;
    const clientPorts = {
      plain: { ...plain, port: this.port },
      secure: secure && { ...secure, port: ports.secureClientPort as number },
    };
    // It is linked to the others only once the partition applies, so that its first dial cannot cross it.
    const worker = await PeerThread.start({
      configuration: { ...last, clientPorts },
      files: wipe ? undefined : files,
    });
    this.worker = worker;
    this.handle = new Peer(worker);
    await this.partitionFrom(this.#partitionedFrom);
    await Promise.all(
      this.#registry.join(worker.lifecycle).map((sibling) => worker.call("addSibling", [sibling], [sibling.port])),
    );
  }

  async partitionFrom(ids: readonly number[]): Promise<void> {
    this.#partitionedFrom = ids;
    if (!this.worker.lifecycle.isStopped) await this.worker.call("partitionFrom", [ids]);
  }
}
