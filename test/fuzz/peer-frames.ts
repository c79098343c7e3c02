import assert from "node:assert/strict";
import { Writer } from "@pocketzoo/protocol";
import { encode } from "@pocketzoo/transport";
import { packMessage } from "../../packages/replication/src/logic/links/codec.ts";
import { Link } from "../../packages/replication/src/logic/links/link.ts";
import { member, RecordingWire } from "../data/bare-peer.ts";
import { mutate, trickle } from "./mutation.ts";

const zxid = 0x1_0000_0007n;
const bytes = Buffer.from("some bytes");
const membership = { members: [member(1)], seats: [{ id: 1, diskId: "d" }], goal: [member(2)], version: zxid };
const position = { currentEpoch: 1, lastZxid: zxid };
const notice = {
  state: "looking",
  attempt: 1,
  diskId: "d",
  ensembleId: "e",
  isCandidate: true,
  vote: 1,
  doubt: "copy",
  progress: { epoch: 1, zxid },
  sightings: [{ diskId: "f", epoch: 1, zxid }],
};

const MESSAGES = [
  { type: "notice", ...position, ...notice },
  { type: "followerInfo", leaderAttempt: 1, attempt: 2, diskId: "d", isBound: true, acceptedEpoch: 3 },
  { type: "ackEpoch", position, isNewPromise: true },
  { type: "ack", zxid, isSynced: true, bytes: 100 },
  {
    type: "leaderInfo",
    attempt: 1,
    epoch: 2,
    ensemble: { id: "e", founders: membership, originZxid: 0n },
    lineage: { ...position, epochs: [] },
  },
  { type: "diff", zxid },
  { type: "snapshotBegin", checkpoint: { zxid, membership } },
  { type: "snapshotChunk", chunk: bytes },
  { type: "snapshotEnd" },
  {
    type: "entries",
    durable: 7n,
    heldByAll: 1n,
    entries: [{ zxid, previous: 0n, payload: bytes, membership }],
    committed: zxid,
  },
  { type: "newLeader" },
  { type: "upToDate", committed: zxid },
  {
    type: "submit",
    epoch: 1,
    submitterId: 2 ** 51,
    sequence: 1,
    runs: [[1, 2, [{ scheme: "ip", id: "::1" }], 1]],
    requests: bytes,
  },
  { type: "activity", sessionIds: [1, 2, 3] },
  { type: "capacity", memoryBytes: 1000, diskBytes: 0 },
  { type: "roster", live: [1], released: [], servedMs: 5, absences: [[2, 100]] },
];
const BODIES = MESSAGES.map((message) => Buffer.from(encode([packMessage(message)])));
const framed = (body) => new Writer().buffer(body).take();

function newLink() {
  const wire = new RecordingWire();
  const messages = [];
  const received = (_, message) => messages.push(message);
  const link = new Link(wire, { greeted() {}, heard() {}, received, broke: () => link.close() });
  return { wire, link, messages };
}

const greeter = newLink();
greeter.link.greet({
  versions: { oldest: 2, newest: 3 },
  from: 2,
  to: 1,
  incarnation: 2 ** 51,
  isWelcome: true,
  isCopy: true,
  address: "peer2:2888",
  diskId: "copy",
});
const HELLO = greeter.wire.take();

export function peerFrames(random) {
  return {
    next() {
      const { wire, link, messages } = newLink();
      const index = random.int(0, BODIES.length - 1);
      const body = BODIES[index];
      if (random.chance(0.1)) {
        trickle(wire, Buffer.concat([mutate(HELLO, random), framed(body)]), random);
        return link.hello !== undefined;
      }
      const input = random.chance(0.1)
        ? mutate(framed(body), random)
        : framed(mutate(body, random, random.pick(BODIES)));
      trickle(wire, Buffer.concat([HELLO, input]), random);

      // The decoder is shared, and one link's bytes must not change how another's are read.
      const bystander = newLink();
      bystander.wire.feed(Buffer.concat([HELLO, framed(body)]));
      assert.deepEqual(bystander.messages, [MESSAGES[index]]);
      return messages.length > 0;
    },
  };
}
