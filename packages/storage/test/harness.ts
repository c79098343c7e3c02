import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { DirectoryDisk, readManifest, recover, Store } from "../src/index.ts";

const root = mkdtempSync(join(tmpdir(), "pocketzoo-storage-"));
after(() => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, "d"));

/** Real files, with a record of the calls that change them. Flushes are noted but skipped: no test cuts the power. */
export class WatchedDisk extends DirectoryDisk {
  calls = [];
  /** The call of this number throws instead of happening. */
  failsAt = Infinity;

  constructor(dataDir = scratch(), logDir = undefined) {
    super(dataDir, logDir);
  }

  create(name) {
    this.#note(`create ${name}`);
    return this.#watch(name, super.create(name));
  }

  open(name) {
    return this.#watch(name, super.open(name));
  }

  rename(from, to) {
    this.#note(`rename ${to}`);
    super.rename(from, to);
  }

  remove(name) {
    this.#note(`remove ${name}`);
    super.remove(name);
  }

  syncNames() {
    this.#note("syncNames");
  }

  get manifest() {
    return readManifest(this);
  }

  bytesOf(name) {
    return readFileSync(this.locate(name));
  }

  replace(name, bytes) {
    rmSync(this.locate(name), { force: true });
    writeFileSync(this.locate(name), bytes);
  }

  contents() {
    return new Map(this.list().map((name) => [name, this.bytesOf(name)]));
  }

  #note(call) {
    if (this.calls.push(call) === this.failsAt) throw new Error("The disk has failed.");
  }

  #watch(name, file) {
    const write = (offset, bytes) => {
      this.#note(`write ${name}`);
      file.write(offset, bytes);
    };
    return { ...file, write, sync: () => this.#note(`sync ${name}`) };
  }
}

/** Starts up as peer 1, which is alone unless told otherwise. */
export function start(disk, options = {}) {
  const chunks = [];
  const onSnapshotChunk = (chunk) => chunks.push(String(chunk));
  return { ...recover(disk, { peerId: 1, newDiskId: "first", isAlone: true, onSnapshotChunk, ...options }), chunks };
}

/** One life of a store, with a call of `write` for each group. */
export function live(disk, groups, segmentBytes = undefined) {
  const store = new Store(disk, start(disk).layout, segmentBytes);
  try {
    for (const group of groups) store.write(group);
  } finally {
    store.close();
  }
}

export function entry(zxid, previous = zxid - 1, payload = `payload ${zxid}`) {
  return { zxid: BigInt(zxid), previous: BigInt(previous), payload: Buffer.from(payload), membership: null };
}

export const append = (entries, committed = 0) => ({ kind: "append", entries, committed: BigInt(committed) });

/** A group for each of the entries from `first` to `last`. */
export function appends(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => [append([entry(first + index)])]);
}

export function snapshot(zxid, chunks, replacesLog = false) {
  return [
    { kind: "snapshotBegin", checkpoint: { zxid: BigInt(zxid), membership: null } },
    ...chunks.map((chunk) => ({ kind: "snapshotChunk", chunk: Buffer.from(chunk) })),
    { kind: "snapshotEnd", replacesLog },
  ];
}

export const zxidsOf = ({ stored }) => stored.entries.map(({ zxid }) => Number(zxid));
