import { statfsSync } from "node:fs";

/** By the magic numbers of Linux's statfs. */
const SHARED_FILE_SYSTEMS = new Map([
  [0x6969, "NFS"],
  [0x517b, "SMB"],
  [0xfe534d42, "SMB"],
  [0xff534d42, "CIFS"],
  [0x65735546, "FUSE"],
  [0x01021997, "9P"],
  [0x00c36400, "Ceph"],
  [0x5346414f, "AFS"],
  [0x6b414653, "AFS"],
  [0x73757245, "Coda"],
  [0x0bd00bd0, "Lustre"],
  [0x47504653, "GPFS"],
  [0x19830326, "BeeGFS"],
  [0x01161970, "GFS2"],
  [0x7461636f, "OCFS2"],
  [0x786f4256, "VirtualBox"],
]);

/** The name of the directory's file system, if other mounts or other hosts may reach the same files. */
export function sharedFileSystemOf(directory: string): string | undefined {
  return SHARED_FILE_SYSTEMS.get(Number(BigInt.asUintN(32, statfsSync(directory, { bigint: true }).type)));
}
