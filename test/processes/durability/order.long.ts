/** Killing a process cannot show a missing sync, since the kernel keeps its writes. The order of its calls can. */
import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { connect } from "@pocketzoo/client";
import type { PeerProcess } from "../../support/peer-process.ts";
import { ProcessEnsemble } from "../../support/process-ensemble.ts";
import { replay } from "./replay.ts";

const RECORDER = join(import.meta.dirname, "recorder.cjs");
const BALLAST = Buffer.alloc(1_000_000, " ");
/** With the ballast, these fill several segments, and then some that a snapshot has freed. */
const PAST_A_SNAPSHOT = 110;
const PAST_A_SEGMENT = 20;

async function unstarted(t: TestContext, size: number) {
  const ensemble = await ProcessEnsemble.onLoopback(size, { failureTimeoutMs: 30_000 });
  t.after(() => ensemble.close());
  return ensemble;
}

/** Every peer of `ensemble` must be needed for a quorum, so that each reply proves that each has acknowledged. */
async function writeAndReplay(ensemble: ProcessEnsemble, slowRole: "leader" | "follower", writeCount: number) {
  const traceOf = ({ id }: PeerProcess) => join(ensemble.root, `trace-${id}`);
  for (const peer of ensemble.peers) peer.env = { NODE_OPTIONS: `--require "${RECORDER}"`, TRACE_FILE: traceOf(peer) };
  await ensemble.start();
  const leader = await ensemble.leader();
  writeFileSync(`${traceOf(slowRole === "leader" ? leader : ensemble.others(leader)[0])}.slow`, "");
  await using client = await connect(leader.clientAddress, { sessionTimeoutMs: 60_000 });

  for (let index = 0; index < writeCount; index++) {
    const marker = `marker-${index};`;
    await client.multi([
      { type: "create", path: `/${index}`, data: marker },
      { type: "set", path: "/", data: BALLAST },
    ]);
    const line = `${JSON.stringify({ call: "acknowledge", marker })}\n`;
    for (const peer of ensemble.peers) appendFileSync(traceOf(peer), line);
  }

  await client.close();
  await Promise.all(ensemble.peers.map((peer) => peer.stop()));
  const counts = ensemble.peers.map((peer) => replay(traceOf(peer), peer.options));
  for (const { acknowledgements, manifests } of counts) assert.ok(acknowledgements === writeCount && manifests > 1);
  return counts;
}

test("a sole peer replies only once a write is durable, through new segments and a snapshot", async (t) => {
  const ensemble = await unstarted(t, 1);

  const [{ purges }] = await writeAndReplay(ensemble, "leader", PAST_A_SNAPSHOT);

  assert.ok(purges > 0);
});

test("a sole peer syncs both directories when its log is apart", async (t) => {
  const ensemble = await unstarted(t, 1);
  ensemble.peers[0].options.dataLogDir = join(ensemble.root, "log");

  await writeAndReplay(ensemble, "leader", PAST_A_SEGMENT);
});

test("a follower acknowledges only what is durable", async (t) => {
  await writeAndReplay(await unstarted(t, 2), "follower", PAST_A_SEGMENT);
});

test("a leader counts its own copy only once that is durable", async (t) => {
  await writeAndReplay(await unstarted(t, 2), "leader", PAST_A_SEGMENT);
});
