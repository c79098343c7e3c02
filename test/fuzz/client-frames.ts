import assert from "node:assert/strict";
import { DEFAULT_TREE_SETTINGS } from "@pocketzoo/core";
import { Opcode, Writer } from "@pocketzoo/protocol";
import { MemoryDisk, readManifest } from "@pocketzoo/storage";
import { loadDirectory } from "../../packages/cli/src/data/loading.ts";
import * as requests from "../../packages/core/test/harness.ts";
import { BarePeer, frame, handshake, member } from "../data/bare-peer.ts";
import { mutate, trickle } from "./mutation.ts";

const { check, container, contents, create, expiring, get, multi, read, remove, request, set, setAcl } = requests;
const { setWatches, withInt, withPath } = requests;

const acl = (scheme, id) => [{ permissions: 31, scheme, id }];
const sasl = (token) => request(Opcode.sasl, (body) => body.string(token));
const reconfig = (joining, leaving, members) =>
  request(Opcode.reconfig, (body) => body.string(joining).string(leaving).string(members).long(-1n));

const CORPUS = [
  ...[0, 1, 2, 3].map((flags) => create("/a/b", { data: "data", flags })),
  create("/a", { opcode: Opcode.create2, data: null }),
  ...[
    acl("ip", "127.0.0.0/8"),
    acl("ip", "::1"),
    acl("auth", ""),
    acl("digest", "u:aGFzaA=="),
    acl("x509", "CN=a"),
  ].flatMap((each) => [create("/a/c", { acl: each }), setAcl("/a/b", each)]),
  container("/a/box"),
  expiring("/a/timed", 50),
  create("/zookeeper/quota/a"),
  create("/zookeeper/quota/a/zookeeper_limits", { data: "count=5,bytes=100,countHardLimit=9" }),
  create("/zookeeper/quota/a/zookeeper_stats", { data: "count=0,bytes=0" }),
  set("/a/b", "new"),
  remove("/a/b"),
  remove("/a/c"),
  check("/a", 0),
  multi([create("/a/m"), set("/a/m", "x"), check("/a/m", 1), container("/a/m/n"), remove("/a/m/n"), remove("/a/m")]),
  multi([get("/a"), read(Opcode.getChildren, "/a")], Opcode.multiRead),
  ...["exists", "getData", "getChildren", "getChildren2"].map((name) => read(Opcode[name], "/a", true)),
  ...["getAcl", "sync", "getEphemerals", "getAllChildrenNumber"].map((name) => withPath(Opcode[name], "/a")),
  ...["checkWatches", "removeWatches", "addWatch"].map((name) => withInt(Opcode[name], "/a", 1)),
  request(Opcode.findNodes, (body) => body.string("/").int(99).bool(true).string("a").string("d").int(1).string("/a")),
  ...["ping", "whoAmI", "closeSession"].map((name) => request(Opcode[name])),
  setWatches(1n, ["/a"], ["/a/b"], ["/"]),
  setWatches(1n, ["/a"], [], [], ["/a/b"], ["/"]),
  request(Opcode.auth, (body) => body.int(0).string("digest").string("u:password")),
  sasl(""),
  sasl(
    'username="u",realm="zk-sasl-md5",nonce="n",nc=00000001,cnonce="c",digest-uri="zookeeper/a",response=00,qop=auth',
  ),
  reconfig("server.2=peer-2:2888:3888:observer;0.0.0.0:2181", null, null),
  reconfig(null, "2", null),
  reconfig(null, null, "server.1=peer-1:2888:3888,server.3=[::1]:2888:3888:observer"),
  // What peers ask of their leader, and clients must not.
  ...[-10, -12, -13].map((opcode) => request(opcode, (body) => body.long(1n))),
].map((each) => frame(each));

const WORDS = ["ruok", "srvr", "stat", "cons", "mntr", "conf", "dump", "wchc", "wchp", "zoos"].map((it) =>
  Buffer.from(it),
);

const login = (requiredSchemes) => ({ superDigest: null, saslUsers: { u: "password" }, requiredSchemes });
const THREE = [1, 2, 3].map(member);
const PEERS = [
  { authentication: login([]) },
  { tree: { ...DEFAULT_TREE_SETTINGS, enforceQuota: true } },
  { tree: { ...DEFAULT_TREE_SETTINGS, skipAcl: true } },
  { zab: { snapshotLogBytes: 2000 } },
  { authentication: login(["sasl"]) },
  { members: THREE, readOnlyMode: true },
  { members: THREE },
];

/** Mostly keeps the length prefix true, so that the body is reached. */
function mutatedFrame(original, random) {
  if (random.chance(0.1)) return mutate(original, random);
  return new Writer().buffer(mutate(original.subarray(4), random, random.pick(CORPUS))).take();
}

export function clientFrames(random) {
  const disk = new MemoryDisk();
  const peer = new BarePeer(disk, { words: ["*"], sweepIntervalMs: 200, ...random.pick(PEERS) });
  const opening = handshake({ readOnly: true, timeoutMs: 1000 });
  const newWire = (bytes) => {
    const wire = peer.accept();
    wire.feed(bytes);
    return wire;
  };
  let open = newWire(opening);

  /** Each brings a connection into one state, and gives a frame that would be right for it. */
  const onOpen = (before) => () => {
    if (open.isClosed) open = newWire(opening);
    peer.settle();
    if (before) open.feed(before());
    return [open, random.pick(CORPUS)];
  };
  const states = [
    () => [peer.accept(), random.pick([opening, handshake({ sessionId: 1n }), random.pick(WORDS)])],
    () => [newWire(opening), random.pick(CORPUS)],
    onOpen(),
    onOpen(),
    onOpen(() => random.pick(CORPUS)),
    onOpen(() => random.pick(CORPUS)),
    onOpen(() => Buffer.concat([frame(create("/a")), frame(get("/a"))])),
    onOpen(() => frame(sasl(""))),
  ];

  return {
    next() {
      const [wire, original] = random.pick(states)();
      wire.take();
      const bytes = mutatedFrame(original, random);
      trickle(wire, bytes, random);
      const leavesEarly = random.chance(0.05);
      if (!leavesEarly) peer.settle();
      const isAnswered = wire.take().length > 0;
      // A false length would swallow the frames after it.
      const isOutOfStep = bytes.length < 4 || bytes.readInt32BE(0) !== bytes.length - 4;
      if (!wire.isClosed && (leavesEarly || isOutOfStep || wire !== open)) wire.listener.closed();
      if (random.chance(0.05)) peer.tick();
      return isAnswered;
    },
    /** Whatever was accepted must be readable after a restart. */
    finish() {
      peer.tick(3);
      const {
        tree,
        replicator: { state },
      } = peer.logic;
      peer.close();
      if (state.role === "leading")
        assert.deepEqual(contents(loadDirectory(disk, readManifest(disk)).machine.tree), contents(tree));
    },
  };
}
