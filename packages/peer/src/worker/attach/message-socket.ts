import type { Socket } from "node:net";
import { deserialize, serialize } from "node:v8";
import { FrameSplitter, PREFIX_BYTES } from "@pocketzoo/protocol";
import { decode, encode } from "@pocketzoo/transport";
import { nextTick } from "@pocketzoo/utilities";
import type { AttachVersion } from "./greeting.ts";

/** Sessions have limits of their own, so only a process that has long been paused gets this far behind. */
const QUEUED_BYTES_MAX = 512 * 1024 * 1024;

interface Codec {
  encode(message: unknown): Buffer;
  decode<Message>(bytes: Buffer): Message;
}

const CODECS: Record<AttachVersion, Codec> = {
  1: { encode: serialize, decode: deserialize },
  // From a copy, since a view that is posted to another thread takes its whole buffer along.
  2: { encode, decode: (bytes) => decode(Buffer.copyBytesFrom(bytes)) },
};

/** The other end is alive, but its messages cannot be read here. */
export class UnreadableMessageError extends Error {}

/** Whole messages over a socket. Those of one turn leave in one write. */
export class MessageSocket<Incoming, Outgoing> {
  readonly #socket: Socket;
  readonly #codec: Codec;

  constructor(socket: Socket, version: AttachVersion, receive: (message: Incoming) => void) {
    const input = new FrameSplitter(QUEUED_BYTES_MAX);
    const next = (): Incoming | undefined => {
      try {
        const frame = input.next();
        return frame && this.#codec.decode<Incoming>(frame.source.subarray(frame.offset, frame.end));
      } catch (error) {
        socket.destroy(new UnreadableMessageError((error as Error).message));
        return undefined;
      }
    };
    this.#socket = socket;
    this.#codec = CODECS[version];
    socket.on("data", (bytes: Buffer) => {
      input.push(bytes);
      for (let message = next(); message; message = next()) receive(message);
    });
  }

  send(message: Outgoing): void {
    const socket = this.#socket;
    if (socket.writableLength > QUEUED_BYTES_MAX) socket.destroy();
    if (!socket.writable) return;
    const body = this.#codec.encode(message);
    const length = Buffer.allocUnsafe(PREFIX_BYTES);
    length.writeInt32BE(body.length);
    socket.cork();
    socket.write(length);
    socket.write(body);
    nextTick(() => socket.uncork());
  }
}
