import { DEFAULT_SETTINGS, PeerLogic } from "@pocketzoo/peer/logic";
import { Reader, Writer } from "@pocketzoo/protocol";
import { Store } from "@pocketzoo/storage";
import { NO_LISTENER } from "@pocketzoo/transport";
import { Random } from "../history/random.ts";

const TURNS_MAX = 10_000;

export const member = (id) => ({ id, role: "voter", address: `peer-${id}:2888`, clientAddress: null });

export class RecordingWire {
  unsentBytes = 0;
  listener = NO_LISTENER;
  written = [];
  isClosed = false;

  write(bytes) {
    this.written.push(bytes);
  }

  close() {
    this.isClosed = true;
  }

  pause() {}

  resume() {}

  feed(bytes) {
    if (!this.isClosed) this.listener.received(bytes);
  }

  take() {
    return Buffer.concat(this.written.splice(0));
  }
}

export function frame({ opcode, body }, xid = 1) {
  return new Writer().buffer(new Writer().int(xid).int(opcode).raw(body).take()).take();
}

export function handshake({ sessionId = 0n, password = Buffer.alloc(16), timeoutMs = 30_000, readOnly = false } = {}) {
  const body = new Writer().int(0).long(0n).int(timeoutMs).long(sessionId).buffer(password).bool(readOnly);
  return new Writer().buffer(body.take()).take();
}

/** A peer's logic and storage on this thread, with a clock that moves only by `tick` and links that lead nowhere. */
export class BarePeer {
  #nowMs = 0;
  #tasks = [];
  #store;

  constructor(disk, { seed = 1, segmentBytes = undefined, zab = {}, ...overrides } = {}) {
    const random = new Random(seed);
    const environment = {
      monotonicMs: () => this.#nowMs,
      wallMs: () => 1_800_000_000_000 + this.#nowMs,
      randomBytes: (length) => random.bytes(length),
      defer: (task) => this.#tasks.push(task),
      setTimer: (_, task) => this.#tasks.push(task),
      dial: () => new RecordingWire(),
      persist: (writes) => {
        this.#store.write(writes);
        this.#tasks.push(() => this.logic.replicator.persisted(writes.length, 0));
      },
      stateBytesMax: () => 2 ** 30,
      fail(error) {
        throw error;
      },
      log() {},
      stateChanged() {},
    };
    const limits = { ...DEFAULT_SETTINGS.zab, ...zab };
    const settings = { ...DEFAULT_SETTINGS, id: 1, members: [member(1)], ...overrides, zab: limits };
    const { logic, recovery } = PeerLogic.open(disk, settings, environment);
    this.#store = new Store(disk, recovery.layout, segmentBytes);
    this.logic = logic;
    // Long enough for a sole voter to found an ensemble.
    this.tick(14);
  }

  /** Runs turns until the peer has nothing left to do. */
  settle() {
    for (let turns = 0; this.#tasks.length > 0; turns++) {
      if (turns > TURNS_MAX) throw new Error("The peer never comes to rest.");
      this.#tasks.shift()();
    }
  }

  tick(count = 1) {
    for (let left = count; left > 0; left--) {
      this.#nowMs += this.logic.settings.tickMs;
      this.logic.replicator.tick();
      this.settle();
    }
  }

  accept() {
    const wire = new RecordingWire();
    this.logic.acceptClient(wire, { remote: { host: "127.0.0.1", port: 1 }, identities: [] });
    return wire;
  }

  /** Returns what the peer answers. */
  exchange(wire, bytes) {
    wire.feed(bytes);
    this.settle();
    return wire.take();
  }

  connect(options = {}) {
    const wire = this.accept();
    const welcome = new Reader(this.exchange(wire, handshake(options)), 12);
    /** Returns the reply's error code. */
    const send = (request) => this.exchange(wire, frame(request)).readInt32BE(16);
    return { wire, send, sessionId: welcome.long(), password: welcome.buffer() };
  }

  close() {
    this.logic.close();
    this.#store.close();
  }
}
