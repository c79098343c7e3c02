/** Writes to the directory it is given until killed, rolling segments and snapshots as fast as it can. */
import { writeSync } from "node:fs";
import { DirectoryDisk } from "@pocketzoo/storage";
import { create, multi, set } from "../../packages/core/test/harness.ts";
import { BarePeer } from "./bare-peer.ts";

const peer = new BarePeer(new DirectoryDisk(process.argv[2]), {
  segmentBytes: 40_000,
  zab: { snapshotLogBytes: 90_000 },
});
const { send } = peer.connect();
send(multi([create("/a"), create("/b")]));
for (let round = 1; ; round++) {
  const data = String(round).padEnd(5000);
  send(multi([set("/a", data), set("/b", data)]));
  // Once the reader has gone, this throws and ends the process.
  if (round % 10 === 0) writeSync(1, `${round}\n`);
}
