import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { Network } from "../../../test/simulation/network.ts";
import { Process, World } from "../../../test/simulation/world.ts";
import { Links } from "../src/logic/links/links.ts";

const MEMBERS = [1, 2].map((id) => ({ id, role: "voter", address: `host${id}:2888`, clientAddress: null }));

test("a peer whose disk takes a new id while it dials is not linked under the old one", async () => {
  const world = new World(1);
  const network = new Network(world);
  const [dialler, acceptor] = MEMBERS.map(({ id, address }) => {
    const process = new Process(world, `host${id}`, false);
    const identity = { from: id, isCopy: false, address, diskId: "old" };
    const listen = () => ({ process: acceptor.process, accept: (wire) => acceptor.links.accept(wire) });
    const environment = { randomBytes, log() {}, dial: () => network.dial(process, "host2", listen) };
    const events = { identity: () => identity, refusal() {}, trustedHosts: () => [], up() {}, down() {}, heard() {} };
    return { process, identity, links: new Links({ tickMs: 100, discovery: null }, environment, events) };
  });

  dialler.links.connect(MEMBERS);
  dialler.identity.diskId = "new";
  for (let ticks = 0; ticks < 5; ticks++) {
    await world.run(100);
    dialler.links.tick();
    dialler.links.connect(MEMBERS);
  }
  assert.deepEqual(
    acceptor.links.hellos().map(({ diskId }) => diskId),
    ["new"],
  );
});
