/**
 * A file is mutated either as it lies on the disk, where checksums must stop it, or inside its blocks with the checksums
 * made right again, which reaches the decoders behind them.
 */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { importTree } from "@pocketzoo/core";
import { TreeMachine } from "@pocketzoo/peer/logic";
import { OPEN_ACL } from "@pocketzoo/protocol";
import { chunksOf } from "@pocketzoo/replication/internals";
import { filesOf, MemoryDisk, readManifest, recover } from "@pocketzoo/storage";
import { loadBackup, loadDirectory, reportingDamage } from "../../packages/cli/src/data/loading.ts";
import { ProgressReporter } from "../../packages/cli/src/data/options.ts";
import { replay } from "../../packages/cli/src/data/zookeeper/replay.ts";
import { BlockReader, BlockWriter, sourceOf } from "../../packages/storage/src/formats/blocks.ts";
import * as zookeeper from "../data/zookeeper-files.ts";
import { mutate, mutateOne } from "./mutation.ts";

const FIXTURE = join(import.meta.dirname, "../data/fixtures/format-1/data");
const FILES = new Map(readdirSync(FIXTURE).map((name) => [name, readFileSync(join(FIXTURE, name))]));
const MANIFEST = readManifest(new MemoryDisk(FILES));
const SEGMENTS = filesOf(MANIFEST).filter((name) => name !== MANIFEST.snapshot);

/** Returns false for a clear refusal. Any other error is a finding. */
function accepts(read) {
  try {
    read();
    return true;
  } catch (error) {
    if (["DATA_DAMAGED", "DATA_DIR_MISMATCH", "UNSUPPORTED_FORMAT"].includes(error.code)) return false;
    throw error;
  }
}

function resealed(name, random) {
  const reader = new BlockReader(sourceOf(FILES.get(name)), name);
  const bodies = [];
  for (let body = reader.next(); body; body = reader.next()) bodies.push(body);
  const parts = [];
  const writer = BlockWriter.start({ write: (_, bytes) => parts.push(bytes) }, name);
  for (const body of mutateOne(bodies, random)) writer.appendBytes(body);
  return Buffer.concat(parts);
}

/** What restore, recover and import do with the nodes that they have read. */
function seedFrom(records, zxid) {
  const tree = reportingDamage("the source", () => importTree(records, zxid));
  assert.ok([...chunksOf(new TreeMachine(tree).snapshot())].length > 0);
}

function startUp(disk) {
  const chunks = [];
  const onSnapshotChunk = (chunk) => chunks.push(chunk);
  const { stored, layout } = recover(disk, { peerId: 1, newDiskId: "new", isAlone: true, onSnapshotChunk });
  return { ...stored, logEnd: layout.logEnd, chunks };
}
const SOUND = startUp(new MemoryDisk(FILES));
const lastBlockOf = (segment) => segment.subarray(SOUND.logEnd.lastBlockOffset, SOUND.logEnd.offset);

const directoryWith = (names) => (random) => ({
  next() {
    const name = random.pick(names);
    const diskWith = (bytes) => new MemoryDisk(new Map(FILES).set(name, bytes));
    if (random.chance(0.4)) {
      const bytes = mutate(FILES.get(name), random);
      return accepts(() => {
        const { chunks, record, entries } = startUp(diskWith(bytes));
        // Damage that takes the open segment's last block with it cannot be told from a torn write.
        const isTorn = name === MANIFEST.openSegment && !lastBlockOf(bytes).equals(lastBlockOf(FILES.get(name)));
        const expected = isTorn ? SOUND.entries.slice(0, entries.length) : SOUND.entries;
        assert.deepEqual([chunks, record, entries], [SOUND.chunks, SOUND.record, expected]);
      });
    }
    const disk = diskWith(resealed(name, random));
    return accepts(() => {
      const { machine, checkpoint } = loadDirectory(
        disk,
        reportingDamage("manifest", () => readManifest(disk)),
      );
      seedFrom(machine.tree.nodes(), checkpoint.zxid);
    });
  },
});

export const logs = directoryWith(SEGMENTS);
export const manifests = directoryWith(["manifest"]);
export const snapshots = directoryWith([MANIFEST.snapshot]);

export const backups = (random) => ({
  next() {
    const name = MANIFEST.snapshot;
    const bytes = random.chance(0.2) ? mutate(FILES.get(name), random) : resealed(name, random);
    return accepts(() => {
      const { machine, checkpoint } = loadBackup(sourceOf(bytes), "backup");
      seedFrom(machine.tree.nodes(), checkpoint.zxid);
    });
  },
});

const { BUILT_INS, SESSION_ID, logFile, logged, sealSnapshot, snappyStream, snapshotBody, transactions } = zookeeper;
const THEIR_SNAPSHOT = snapshotBody(
  [
    ...BUILT_INS,
    { path: "/a", data: "data", aclKey: 0, sequence: 3, zxid: 1n },
    { path: "/a/lock", owner: SESSION_ID },
    { path: "/a/box", owner: -(2n ** 63n) },
    { path: "/a/timed", owner: -(2n ** 56n) + 1000n },
    { path: "/zookeeper/quota/a" },
    { path: "/zookeeper/quota/a/zookeeper_limits", data: "count=5,bytes=-1" },
    { path: "/zookeeper/quota/a/zookeeper_stats", data: "count=4,bytes=4" },
  ],
  { sessions: [SESSION_ID], acls: [[{ permissions: 1, scheme: "ip", id: "10.0.0.0/8" }]] },
);
const THEIR_TRANSACTIONS = transactions(2n, [
  logged.create("/a/b", 4, { data: "data" }),
  logged.create("/a/e", 5, { ephemeral: true }),
  logged.container("/c", 2),
  logged.ttl("/c/t", 1, 5000),
  logged.set("/a/b", "new", 1),
  logged.setAcl("/a", OPEN_ACL, 1),
  logged.multi(logged.create("/m", 3), logged.delete("/a/b")),
  logged.multi(logged.create("/n", 4), logged.error()),
  logged.closeSession(["/a/e"]),
]);
const SOUND_SNAPSHOT = sealSnapshot(THEIR_SNAPSHOT);
const SOUND_LOG = logFile(THEIR_TRANSACTIONS);
const PACKED = [
  ["", SOUND_SNAPSHOT],
  [".gz", gzipSync(SOUND_SNAPSHOT)],
  [".snappy", snappyStream(SOUND_SNAPSHOT)],
];

function imports(suffix, snapshot, log) {
  const file = (path, zxid, contents) => [{ path, zxid, bytes: contents.length, read: () => contents }];
  return accepts(() => {
    const { records, zxid } = replay(
      file(`snapshot.1${suffix}`, 1n, snapshot),
      file("log.2", 2n, log),
      new ProgressReporter(),
    );
    seedFrom(records, zxid);
  });
}

export const zookeeperSnapshots = (random) => ({
  next() {
    if (random.chance(0.5)) return imports("", sealSnapshot(mutate(THEIR_SNAPSHOT, random)), SOUND_LOG);
    const [suffix, bytes] = random.pick(PACKED);
    return imports(suffix, mutate(bytes, random), SOUND_LOG);
  },
});

export const zookeeperLogs = (random) => ({
  next() {
    const log = random.chance(0.3) ? mutate(SOUND_LOG, random) : logFile(mutateOne(THEIR_TRANSACTIONS, random));
    return imports("", SOUND_SNAPSHOT, log);
  },
});
