import type { Disk, DiskFile } from "./disk.ts";

/** What a `MemoryDisk` holds, as a value that can cross threads. */
export type MemoryFiles = ReadonlyMap<string, Uint8Array>;

export class MemoryDisk implements Disk {
  readonly #files = new Map<string, MemoryFile>();

  constructor(files: MemoryFiles = new Map()) {
    for (const [name, bytes] of files) this.create(name).write(0, bytes);
  }

  files(): MemoryFiles {
    return new Map([...this.#files].map(([name, file]) => [name, file.read(0, file.size())]));
  }

  locate(name: string): string {
    return `${name} (in memory)`;
  }

  list(): string[] {
    return [...this.#files.keys()];
  }

  create(name: string): DiskFile {
    const file = new MemoryFile();
    this.#files.set(name, file);
    return file;
  }

  open(name: string): MemoryFile {
    const file = this.#files.get(name);
    if (!file) throw new Error(`${this.locate(name)} does not exist.`);
    return file;
  }

  rename(from: string, to: string): void {
    this.#files.set(to, this.open(from));
    this.#files.delete(from);
  }

  remove(name: string): void {
    this.#files.delete(name);
  }

  syncNames(): void {}
}

class MemoryFile implements DiskFile {
  /** Zero beyond `#size`. */
  #bytes = Buffer.alloc(0);
  #size = 0;

  size(): number {
    return this.#size;
  }

  read(offset: number, length: number): Buffer {
    return Buffer.from(this.#bytes.subarray(offset, Math.min(offset + length, this.#size)));
  }

  write(offset: number, bytes: Uint8Array): void {
    this.#size = Math.max(this.#size, offset + bytes.length);
    if (this.#size > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#size);
    this.#bytes.set(bytes, offset);
  }

  truncate(size: number): void {
    this.#bytes.fill(0, size);
    this.#size = size;
  }

  sync(): void {}

  close(): void {}
}
