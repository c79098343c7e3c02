import { readFileSync, writeFileSync } from "node:fs";
import { DirectoryDisk, inspect, readManifest } from "@pocketzoo/storage";

/**
 * The files of a stopped peer, each with how many of its leading bytes a checksum vouches for. The log's last block is
 * left out, since damage there looks the same as a torn write.
 */
export function checkedFiles(dataDir: string) {
  const disk = new DirectoryDisk(dataDir, dataDir);
  const manifest = readManifest(disk);
  const { logEnd } = inspect(disk, manifest, () => {});
  const whole = (name: string) => readFileSync(disk.locate(name)).length;
  const file = (kind: string, name: string, bytes: number) => ({ kind, path: disk.locate(name), bytes });
  const { snapshot, sealedSegments, openSegment } = manifest;
  return [
    file("manifest", "manifest", whole("manifest")),
    ...(snapshot ? [file("snapshot", snapshot, whole(snapshot))] : []),
    ...sealedSegments.map(({ name, bytes }) => file("sealed log", name, bytes)),
    ...(openSegment ? [{ ...file("open log", openSegment, logEnd.lastBlockOffset), end: logEnd.offset }] : []),
  ] as { kind: string; path: string; bytes: number; end?: number }[];
}

export function flipBit(path: string, offset: number, bit = 0) {
  const bytes = readFileSync(path);
  bytes[offset] ^= 1 << bit;
  writeFileSync(path, bytes);
}
