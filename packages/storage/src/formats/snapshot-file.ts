/**
 * A snapshot file is a block with the msgpack checkpoint, a block per chunk of the application's state, and an empty
 * block as its trailer. A backup is the same file.
 */

import { decode } from "@pocketzoo/transport";
import type { Checkpoint } from "@pocketzoo/zab";
import { damaged } from "../errors.ts";
import { BlockReader, BlockWriter, type ByteSink, type ByteSource } from "./blocks.ts";

/** Syncing as it goes keeps the last sync short, and with it the wait of any append queued behind. */
const UNSYNCED_BYTES_MAX = 2 * 1024 * 1024;

export class SnapshotWriter {
  readonly name: string;
  readonly checkpoint: Checkpoint;
  readonly #blocks: BlockWriter;
  #syncedTo = 0;

  constructor(file: ByteSink, name: string, checkpoint: Checkpoint) {
    this.name = name;
    this.checkpoint = checkpoint;
    this.#blocks = BlockWriter.start(file, name);
    this.#blocks.appendValue(checkpoint);
  }

  get bytes(): number {
    return this.#blocks.offset;
  }

  add(chunk: Uint8Array): void {
    if (chunk.length > 0) this.#blocks.appendBytes(chunk);
    if (this.#blocks.offset - this.#syncedTo < UNSYNCED_BYTES_MAX) return;
    this.#blocks.file.sync();
    this.#syncedTo = this.#blocks.offset;
  }

  finish(): void {
    this.#blocks.appendBytes(new Uint8Array(0));
    this.#blocks.file.sync();
    this.close();
  }

  close(): void {
    this.#blocks.file.close();
  }
}

/** Hands over each chunk once it has passed its checksum. The snapshot is whole only if this returns. */
export function readSnapshot(source: ByteSource, path: string, onChunk: (chunk: Buffer) => void): Checkpoint {
  const blocks = new BlockReader(source, path);
  const next = (): Buffer => {
    const body = blocks.next();
    if (!body) throw damaged(path, `the block at byte ${blocks.offset} is missing or fails its checksum`);
    return body;
  };
  const checkpoint = decode<Checkpoint>(next());
  for (let chunk = next(); chunk.length > 0; chunk = next()) onChunk(chunk);
  return checkpoint;
}
