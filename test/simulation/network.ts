import { NO_LISTENER, type Wire, type WireListener } from "@pocketzoo/transport";
import type { Process, World } from "./world.ts";

/** Bytes, or the end of the stream. */
type Packet = Buffer | null;

/** One end of a connection. Like TCP it may stall, break or lose a suffix, but never reorders or skips. */
export class SimulatedWire implements Wire {
  listener: WireListener = NO_LISTENER;
  unsentBytes = 0;
  readonly owner: Process;
  readonly remoteHost: string;
  other: SimulatedWire | undefined;
  /** Nothing that it sends arrives any more, and it is not told. */
  isMute = false;
  readonly #network: Network;
  readonly #packets: Packet[] = [];
  /** Finds the other end when the first packet arrives. */
  readonly #establish: (() => SimulatedWire | undefined) | undefined;
  #isTravelling = false;
  #isPaused = false;
  #isClosed = false;

  constructor(network: Network, owner: Process, remoteHost: string, establish?: () => SimulatedWire | undefined) {
    this.#network = network;
    this.owner = owner;
    this.remoteHost = remoteHost;
    this.#establish = establish;
    network.wires.add(this);
  }

  /** Like a socket, it copies what it is given unless it is backed up. */
  write(given: Buffer) {
    if (this.#isClosed) return true;
    const isCopied = this.unsentBytes === 0;
    const bytes = isCopied ? Buffer.from(given) : given;
    const { random } = this.#network.world;
    const cut = random.chance(0.03) ? random.int(1, bytes.length) : bytes.length;
    this.unsentBytes += bytes.length;
    this.#packets.push(bytes.subarray(0, cut));
    if (cut < bytes.length) this.#packets.push(bytes.subarray(cut));
    this.travel();
    return isCopied;
  }

  close() {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#isPaused = false;
    this.listener = NO_LISTENER;
    this.#packets.push(null);
    this.travel();
  }

  pause() {
    this.#isPaused = true;
  }

  resume() {
    this.#isPaused = false;
    this.other?.travel();
  }

  /** Breaks the connection, losing some of what this end has sent. */
  reset() {
    const { listener } = this;
    this.#packets.length = this.#network.world.random.int(0, this.#packets.length);
    this.#isClosed = false;
    this.close();
    this.listener = listener;
    this.owner.defer(() => this.listener.closed(new Error("ECONNRESET")));
  }

  travel() {
    if (this.#isTravelling || this.#packets.length === 0) return;
    this.#isTravelling = true;
    const count = this.#packets.length;
    this.#network.world.after(this.#network.latencyMs(this.owner.host, this.remoteHost), () => {
      this.#isTravelling = false;
      if (this.isMute) this.#network.wires.delete(this);
      if (this.isMute || this.#network.isCut(this.owner.host, this.remoteHost) || this.other?.#isPaused) return;
      for (const packet of this.#packets.splice(0, count)) this.#deliver(packet);
      this.travel();
    });
  }

  #deliver(packet: Packet) {
    if (!packet) this.#network.wires.delete(this);
    this.other ??= this.#establish?.();
    const { other } = this;
    if (!other?.owner.isAlive) {
      this.isMute = true;
      if (!this.#network.isCut(this.remoteHost, this.owner.host))
        this.owner.defer(() => this.listener.closed(new Error("ECONNREFUSED")));
      return;
    }
    other.owner.run(() => {
      if (!packet) return other.listener.closed();
      const wasFull = this.unsentBytes > 16_384;
      this.unsentBytes -= packet.length;
      if (wasFull) this.owner.defer(() => this.listener.drained());
      other.listener.received(Buffer.from(packet));
    });
  }
}

export class Network {
  readonly world: World;
  readonly wires = new Set<SimulatedWire>();
  /** Hosts whose packets take this long. */
  readonly slow = new Map<string, number>();
  readonly #cuts = new Set<string>();
  readonly #latencyMsMax: number;

  constructor(world: World, latencyMsMax = world.random.scale(0.3, 12)) {
    this.world = world;
    this.#latencyMsMax = latencyMsMax;
  }

  latencyMs(from: string, to: string) {
    if (from === to) return 0.02;
    const slowMs = this.slow.size > 0 ? (this.slow.get(from) ?? this.slow.get(to) ?? 0) : 0;
    return 0.05 + this.world.random.next() * (this.#latencyMsMax + slowMs);
  }

  /** `listen` is asked on arrival who, if anyone, is at the address by then. */
  dial(from: Process, host: string, listen: () => { process: Process; accept(wire: Wire): void } | undefined) {
    const wire: SimulatedWire = new SimulatedWire(this, from, host, () => {
      const listener = listen();
      if (!listener) return undefined;
      const accepted = new SimulatedWire(this, listener.process, from.host);
      accepted.other = wire;
      listener.process.run(() => listener.accept(accepted));
      return accepted;
    });
    return wire;
  }

  isCut(from: string, to: string) {
    return this.#cuts.size > 0 && this.#cuts.has(`${from}>${to}`);
  }

  /** One direction only. Packets wait, and arrive late if the cut heals first. */
  cut(from: string, to: string) {
    if (from !== to) this.#cuts.add(`${from}>${to}`);
  }

  heal(from: string, to: string) {
    if (!this.#cuts.delete(`${from}>${to}`)) return;
    for (const wire of this.wires) if (wire.owner.host === from) wire.travel();
  }

  wiresOf(process: Process) {
    return [...this.wires].filter((wire) => wire.owner === process);
  }
}
