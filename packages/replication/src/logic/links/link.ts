/** A link carries length-prefixed frames: a hello, as hello.ts describes, and then messages, as codec.ts does. */
import { FrameSplitter, PREFIX_BYTES } from "@pocketzoo/protocol";
import type { Wire, WireListener } from "@pocketzoo/transport";
import { lendEncoded } from "@pocketzoo/transport";
import type { PeerId } from "@pocketzoo/zab";
import { decodeMessages, packMessage } from "./codec.ts";
import { agreedVersion, encodeHello, HELLO_BYTES_MAX, type Hello, readHello } from "./hello.ts";
import type { PeerMessage } from "./messages.ts";
import { toVersion2 } from "./version-2.ts";

const FRAME_BYTES_MAX = 128 * 1024 * 1024;

export interface LinkOwner {
  greeted(link: Link, hello: Hello): void;
  heard(from: PeerId): void;
  received(from: PeerId, message: PeerMessage): void;
  broke(link: Link, cause: string): void;
}

export class Link implements WireListener {
  /** Whom this side dialled, or undefined if it was dialled. */
  readonly dialled: PeerId | undefined;
  owner: LinkOwner;
  /** The other end's. */
  hello: Hello | undefined;
  ownHello: Hello | undefined;
  /** Undefined before the hello, and if the two peers have none in common. */
  version: number | undefined;
  ageTicks = 0;
  silentTicks = 0;

  readonly #wire: Wire;
  readonly #input = new FrameSplitter(HELLO_BYTES_MAX);
  #queued: PeerMessage[] = [];
  #isClosed = false;

  constructor(wire: Wire, owner: LinkOwner, dialled?: PeerId) {
    this.#wire = wire;
    this.owner = owner;
    this.dialled = dialled;
    wire.listener = this;
  }

  get unsentBytes(): number {
    return this.#wire.unsentBytes;
  }

  /** With certificates, whether the other end is entitled to one of these hosts. */
  mayBeAt(hosts: readonly string[]): boolean {
    const wire = this.#wire;
    return !wire.isCertifiedFor || hosts.some((host) => wire.isCertifiedFor?.(host));
  }

  greet(hello: Hello): void {
    this.ownHello = hello;
    this.#wire.write(encodeHello(hello));
  }

  send(message: PeerMessage): void {
    this.#queued.push(this.version === 2 ? toVersion2(message) : message);
  }

  flush(): void {
    if (this.#queued.length === 0) return;
    const items = this.#queued.map(packMessage);
    this.#queued = [];
    lendEncoded(items, PREFIX_BYTES, (frame) => {
      frame.writeInt32BE(frame.length - PREFIX_BYTES);
      return this.#wire.write(frame);
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#wire.close();
  }

  received(bytes: Buffer): void {
    this.silentTicks = 0;
    this.#input.push(bytes);
    if (this.hello) this.owner.heard(this.hello.from);
    while (!this.#isClosed) {
      const next = this.#next();
      if (!next) return;
      if (this.hello) {
        for (const message of next as PeerMessage[]) this.owner.received(this.hello.from, message);
      } else {
        this.hello = next as Hello;
        this.version = agreedVersion(this.hello.versions);
        this.#input.frameBytesMax = FRAME_BYTES_MAX;
        this.owner.greeted(this, this.hello);
      }
    }
  }

  closed(cause?: Error): void {
    this.owner.broke(
      this,
      cause?.message ?? (this.hello ? "it closed the link" : "it hung up at once; if it is running, its log says why"),
    );
  }

  drained(): void {}

  #next(): Hello | PeerMessage[] | undefined {
    try {
      const frame = this.#input.next();
      return (
        frame &&
        (this.hello ? decodeMessages(frame.source.subarray(frame.offset, frame.end), this.version) : readHello(frame))
      );
    } catch {
      this.owner.broke(this, "it does not speak Pocketzoo's peer protocol");
      return undefined;
    }
  }
}
