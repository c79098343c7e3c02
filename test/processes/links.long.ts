import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { createServer } from "node:tls";
import { inspect } from "node:util";
import { connect } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import { newAuthority } from "../support/certificates.ts";
import { closing, recordingLogger, startGroup } from "../support/peers.ts";
import { reserveAddresses } from "../support/ports.ts";
import { startProcesses } from "../support/process-ensemble.ts";
import { until } from "../support/until.ts";

const HOST = "127.0.0.1";
const SECRETS = /hunter2|PRIVATE KEY/;
const secret = "hunter2, and then some";
const authority = newAuthority();
const peerTls = authority.issue(HOST, "hunter2");

for (const [name, security] of Object.entries({ "a secret": { secret }, certificates: { peerTls } })) {
  test(`processes link with ${name}, which nothing reveals`, async (t) => {
    const ensemble = await startProcesses(t, 2, security);
    const [writer, reader] = await Promise.all(ensemble.peers.map((peer) => closing(t, connect(peer.clientAddress))));

    await writer.create("/a", "encrypted");
    await reader.sync();

    assert.equal(`${(await reader.get("/a")).data}`, "encrypted");
    const [peer] = ensemble.peers;
    const told = [ensemble.log(), await peer.status(), await peer.metrics(), `${(await reader.getConfig()).data}`];
    assert.doesNotMatch(inspect(told, { depth: null }), SECRETS);
  });
}

const NO_SECRET = /Turned away a link from 127\.0\.0\.1: it did not prove this ensemble's secret/;
const NO_CERTIFICATE = /Turned away a link from 127\.0\.0\.1: it did not prove this ensemble's certificate/;
const STRANGERS = {
  "a wrong secret": [{ secret }, { secret: `${secret} more` }, NO_SECRET],
  "no secret": [{ secret }, {}, NO_SECRET],
  "a certificate for a secret": [{ secret }, { peerTls }, NO_SECRET],
  "no certificate": [{ peerTls }, {}, NO_CERTIFICATE],
  "another authority's certificate": [
    { peerTls },
    { peerTls: { ...newAuthority().issue(HOST), ca: authority.ca } },
    NO_CERTIFICATE,
  ],
};

for (const [name, [own, theirs, line]] of Object.entries(STRANGERS)) {
  test(`a peer with ${name} is turned away`, async (t) => {
    const peers = await reserveAddresses(2);
    const { logger, lines, logged } = recordingLogger();
    const stranger = await closing(t, startPeer({ id: 2, peers, memory: true, ...theirs }));
    const peer = await closing(t, startPeer({ id: 1, peers, memory: true, logger, ...own }));

    assert.match(await logged(/Turned away/), line);
    await logged(/No link to peer 2/);

    const error = await peer.connect({ connectTimeoutMs: 50 }).catch((thrown) => thrown);
    assert.match(error.message, /Peer 2 at .*: it is unreachable/);
    const statuses = await Promise.all([peer.status(), stranger.status()]);
    assert.equal(statuses[1].members[0].state, "unreachable");
    assert.doesNotMatch(inspect([lines, error, statuses, peer], { depth: null, maxArrayLength: null }), SECRETS);
  });
}

const IMPOSTORS = {
  "only a certificate, when a secret is set": [{ secret }, peerTls, /certificate/],
  "a certificate for another host": [{ peerTls }, authority.issue("elsewhere.invalid"), /does not match/],
};

for (const [name, [own, theirs, problem]] of Object.entries(IMPOSTORS)) {
  test(`nothing is told to a TLS server with ${name}`, async (t) => {
    const peers = await reserveAddresses(2);
    const heard = [];
    const server = createServer(theirs, (socket) =>
      socket.on("data", (bytes) => heard.push(bytes)).on("error", () => {}),
    );
    t.after(() => server.close());
    await once(server.listen(Number(peers[2].split(":")[1]), HOST), "listening");
    const { logger, logged } = recordingLogger();

    const peer = await closing(t, startPeer({ id: 1, peers, memory: true, logger, ...own }));

    assert.match(await logged(/No link to peer 2/), problem);
    await peer.close();
    await once(server.close(), "close");
    assert.deepEqual(heard, []);
  });
}

test("another ensemble's peer is turned away, and keeps its data", async (t) => {
  const { logger, logged } = recordingLogger();
  const [ours, theirs] = await Promise.all([startGroup(t, 3, { logger }), startGroup(t, 3)]);
  await (await theirs.peers[2].connect()).create("/theirs");
  await Promise.all([...theirs.peers, ours.peers[2]].map((peer) => peer.close()));

  const stray = await ours.start(3, { dataDir: theirs.dataDirOf(3), logger: undefined });

  await logged(/Turned away peer 3: it belongs to another ensemble/);
  await until("it shows", async () => (await ours.peers[0].status()).members[2].state === "foreign");
  const client = await ours.peers[0].connect();
  await client.create("/ours");
  assert.equal(await client.exists("/theirs"), null);
  assert.equal(stray.role, "looking");

  await stray.close();
  const [, home] = await Promise.all([theirs.start(1), theirs.start(3)]);
  assert.deepEqual((await (await home.connect()).children("/")).sort(), ["theirs", "zookeeper"]);
});
