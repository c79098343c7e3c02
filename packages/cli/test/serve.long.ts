import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect as connectTls } from "node:tls";
import { connect } from "@pocketzoo/client";
import { startPeer } from "@pocketzoo/peer";
import { ask } from "../../../test/interop/support/raw.ts";
import { newAuthority } from "../../../test/support/certificates.ts";
import { closing, PATIENTLY, recordingLogger } from "../../../test/support/peers.ts";
import { reservePort } from "../../../test/support/ports.ts";
import { renewer } from "../src/renewal.ts";
import { exits, folder, start } from "./command.ts";

const host = "127.0.0.1";

async function serve(t, root) {
  const server = start(["serve", join(root, "zoo.cfg")]);
  t.after(() => server.stop("SIGKILL"));
  await server.prints("stderr", /Started/);
  return server;
}

/** As Kubernetes updates a mounted Secret. */
function swapLink(root, target) {
  symlinkSync(target, join(root, "next"));
  renameSync(join(root, "next"), join(root, "live"));
}

async function shownAt(port, credentials) {
  const socket = connectTls({ host, port, ...credentials });
  await once(socket, "secureConnect");
  const shown = [socket.getPeerX509Certificate().serialNumber, socket.getProtocol()];
  socket.destroy();
  return shown;
}

test("both ports take renewed certificates, keep their TLS versions, and outlast a half-written file", async (t) => {
  const { issue, ca } = newAuthority();
  const [first, second] = [issue(host), issue(host)];
  const [port, peerPort] = [await reservePort(), await reservePort()];
  const stores = (prefix) =>
    `${prefix}.keyStore.location=$ROOT/live/own.pem\n${prefix}.trustStore.location=$ROOT/ca.pem\n`;
  const root = folder({
    "zoo.cfg":
      `dataDir=$ROOT/data\nsyncLimit=5\nstandaloneEnabled=false\nserver.1=${host}:${peerPort}:1\nsslQuorum=true\n` +
      `secureClientPort=${port}\nsecureClientPortAddress=${host}\nssl.enabledProtocols=TLSv1.2\n${stores("ssl")}${stores("ssl.quorum")}`,
    "data/myid": "1",
    "ca.pem": ca,
    "first/own.pem": first.key + first.cert,
    "second/own.pem": second.key + second.cert + ca.slice(0, 100),
  });
  const assertShown = async ({ cert }) => {
    const { serialNumber } = new X509Certificate(cert);
    assert.deepEqual(await shownAt(port, issue(host)), [serialNumber, "TLSv1.2"]);
    assert.deepEqual(await shownAt(peerPort, issue(host)), [serialNumber, "TLSv1.3"]);
  };
  swapLink(root, "first");
  const server = await serve(t, root);
  const zk = await closing(t, connect(`${host}:${port}`, { tls: issue(host) }));
  zk.on("suspended", assert.fail);

  swapLink(root, "second");
  await server.prints("stderr", /(ERROR Could not renew the ssl.* is cut short.*\n[\s\S]*){2}/);
  await assertShown(first);

  writeFileSync(join(root, "second/own.pem"), second.key + second.cert);
  await server.prints("stderr", /(Renewed the ssl[\s\S]*){2}/);
  await assertShown(second);
  await zk.create("/still-connected");
  zk.removeAllListeners("suspended");
  await zk.close();
  assert.equal((await server.stop()).code, 0);
});

test("a next secret, written while it runs, links it with a peer that has only that one", async (t) => {
  const [ours, theirs, next] = [`${host}:${await reservePort()}`, `${host}:${await reservePort()}`, "n".repeat(16)];
  const root = folder({
    "zoo.cfg":
      `dataDir=$ROOT/data\nsyncLimit=5\nserver.1=${ours}:1\nserver.2=${theirs}:1\n` +
      "pocketzoo.secretFile=$ROOT/secret\npocketzoo.nextSecretFile=$ROOT/next",
    "data/myid": "1",
    secret: "s".repeat(16),
    next: "",
  });
  await serve(t, root);
  const peers = { 1: `${ours}:1`, 2: `${theirs}:1` };
  const other = await closing(t, startPeer({ id: 2, peers, memory: true, secret: next }));

  writeFileSync(join(root, "next"), next);

  await other.ready(PATIENTLY);
  assert.notEqual(other.role, "looking");
});

test("a change counts once it has held, and a refusal is logged once but tried again", async () => {
  const { logger, lines } = recordingLogger();
  const state = { onDisk: "old", isRefusing: true, given: [] };
  const peer = {
    async updateCredentials({ secret }) {
      state.given.push(secret);
      if (state.isRefusing) throw new Error("Not yet.");
    },
  };
  const step = renewer(
    { name: "it", initial: { secret: "old" }, read: () => ({ secret: state.onDisk }) },
    peer,
    logger,
  );

  for (state.onDisk of ["old", "old", "ne", "new", "new", "new"]) await step();
  state.isRefusing = false;
  for (let count = 0; count < 3; count++) await step();

  assert.deepEqual(state.given, ["new", "new", "new"]);
  assert.deepEqual(lines, ["Could not renew it, so what was in use stays in use: Not yet. {}", "Renewed it {}"]);
});

test("conf gives the file's values, the audit log a line for each change, and members the last voter", async (t) => {
  const port = await reservePort();
  const root = folder({
    "zoo.cfg":
      "dataDir=$ROOT/data\ntickTime=2000\ninitLimit=10\nsyncLimit=5\nmaxClientCnxns=0\naudit.enable=true\nskipACL=yes\n" +
      `4lw.commands.whitelist=conf\nreconfigEnabled=true\nstandaloneEnabled=false\nserver.1=${host}:${await reservePort()}:3888;${host}:${port}`,
    "data/myid": "1",
  });
  const server = await serve(t, root);
  const zk = await closing(t, connect(`${host}:${port}`));
  const user = 'ann"}\n{"result"\u001b[2J\u2028\u202e';
  await zk.addAuth("digest", `${user}:password`);
  await zk.create("/a");
  await zk.close();

  const conf = (await ask(port, "conf")).split("\n");
  for (const line of ["tickTime=2000", "initLimit=10", "syncLimit=5", "maxClientCnxns=0", "electionPort=3888"]) {
    assert.ok(conf.includes(line), line);
  }
  assert.match(
    (await exits(2, ["members", "remove", "1", "-s", `${host}:${port}`])).stderr,
    /Peer 1 is the last voter/,
  );
  const { stdout } = await server.stop();
  assert.match(stdout, /^([ -~]+\n){2}$/);
  const [created, refused] = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual([created.path, created.identities[1].id, refused.operation], ["/a", user, "reconfig"]);
});
