/**
 * A link carries length-prefixed frames. The first in each direction is the hello:
 *
 *   "PZOO" | format version: int | sender: int | intended receiver: int | sender's process life: long
 *
 * Every later one is a msgpack `PeerMessage`.
 */
import { FrameSplitter, MarshallingError, type Reader, Writer } from "@pocketzoo/protocol";
import type { PeerId } from "@pocketzoo/zab";
import { decode, encodeFrame } from "./codec.ts";
import type { Wire, WireListener } from "./environment.ts";
import { isPeerMessage, type PeerMessage } from "./peer-messages.ts";
import { parseAddress } from "./server-lines.ts";

export const LINK_FORMAT_VERSION = 1;
const MAGIC = 0x505a4f4f;
const HELLO_BYTES_MAX = 256;
const MESSAGE_BYTES_MAX = 128 * 1024 * 1024;
/** A shorter frame is cheaper to copy than to write with a call of its own. */
const JOINED_BYTES_MAX = 64 * 1024;

export interface Hello {
  readonly version: number;
  readonly from: PeerId;
  readonly to: PeerId;
  readonly life: number;
}

export interface LinkOwner {
  greeted(link: Link, hello: Hello): void;
  heard(from: PeerId): void;
  received(from: PeerId, message: PeerMessage): void;
  broke(link: Link, cause: string): void;
}

export class Link implements WireListener {
  /** Whom this side dialled, or undefined if it was dialled. */
  readonly dialled: PeerId | undefined;
  hello: Hello | undefined;
  ageTicks = 0;

  readonly #wire: Wire;
  readonly #owner: LinkOwner;
  readonly #input = new FrameSplitter(HELLO_BYTES_MAX);
  #frames: Buffer[] = [];
  #isClosed = false;

  constructor(wire: Wire, owner: LinkOwner, dialled?: PeerId) {
    this.#wire = wire;
    this.#owner = owner;
    this.dialled = dialled;
    wire.listener = this;
  }

  get unsentBytes(): number {
    return this.#wire.unsentBytes;
  }

  /** With certificates, whether the other end is entitled to one of these addresses. */
  mayBeAt(addresses: readonly string[]): boolean {
    const wire = this.#wire;
    return (
      !wire.isCertifiedFor || addresses.some((address) => wire.isCertifiedFor?.(parseAddress(address)?.host ?? ""))
    );
  }

  greet(from: PeerId, to: PeerId, life: number): void {
    const hello = new Writer().int(MAGIC).int(LINK_FORMAT_VERSION).int(from).int(to).longFromNumber(life);
    this.#wire.write(new Writer().buffer(hello.take()).take());
  }

  send(message: PeerMessage): void {
    this.#frames.push(encodeFrame(message));
  }

  flush(): void {
    const frames = this.#frames;
    if (frames.length === 0) return;
    this.#frames = [];
    const isWorthJoining = frames.length > 1 && frames.every(({ length }) => length < JOINED_BYTES_MAX);
    for (const bytes of isWorthJoining ? [Buffer.concat(frames)] : frames) this.#wire.write(bytes);
  }

  close(): void {
    this.#isClosed = true;
    this.#wire.close();
  }

  received(bytes: Buffer): void {
    this.#input.push(bytes);
    if (this.hello) this.#owner.heard(this.hello.from);
    while (!this.#isClosed) {
      const next = this.#next();
      if (!next) return;
      if (this.hello) {
        this.#owner.received(this.hello.from, next as PeerMessage);
      } else {
        this.hello = next as Hello;
        this.#input.frameBytesMax = MESSAGE_BYTES_MAX;
        this.#owner.greeted(this, this.hello);
      }
    }
  }

  closed(cause?: Error): void {
    this.#owner.broke(
      this,
      cause?.message ?? (this.hello ? "it closed the link" : "it hung up at once; if it is running, its log says why"),
    );
  }

  drained(): void {}

  #next(): Hello | PeerMessage | undefined {
    try {
      const frame = this.#input.next();
      return frame && (this.hello ? readMessage(frame) : readHello(frame));
    } catch {
      this.#owner.broke(this, "it does not speak Pocketzoo's peer protocol");
      return undefined;
    }
  }
}

function readHello(frame: Reader): Hello {
  if (frame.int() !== MAGIC) throw new MarshallingError("This is not a hello.");
  return { version: frame.int(), from: frame.int(), to: frame.int(), life: frame.longAsNumber() };
}

function readMessage({ source, offset, end }: Reader): PeerMessage {
  const message = decode(source.subarray(offset, end));
  if (!isPeerMessage(message)) throw new MarshallingError("This is not a peer message.");
  return message;
}
