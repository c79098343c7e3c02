/** Runs on the hub of `Namespaces`, from where its clients reach every host. */
import assert from "node:assert/strict";
import { newAuthority } from "../support/certificates.ts";
import { ProcessEnsemble } from "../support/process-ensemble.ts";
import { RecordedLoad } from "../support/recorded-load.ts";
import { until } from "../support/until.ts";
import { HOST_IDS, hostName, Namespaces } from "./namespaces.ts";
import { growAndShrink, restartInTurn } from "./operations.ts";

const CLIENT_PORT = 7000;
const PEER_PORT = 7001;

const [prefix, security] = process.argv.slice(2);
const network = new Namespaces(prefix);
const authority = newAuthority();
const ensemble = new ProcessEnsemble();

for (const id of HOST_IDS) {
  const listed = HOST_IDS.slice(0, Math.max(3, id));
  const peer = await ensemble.add({
    id,
    peers: Object.fromEntries(listed.map((each) => [each, `${hostName(each)}:${PEER_PORT}`])),
    clientHost: "*",
    clientPort: CLIENT_PORT,
    ...(security === "secret" ? { secret: "the same on every host" } : { peerTls: authority.issue(hostName(id)) }),
  });
  peer.wrapper = network.on(id);
}
const founders = ensemble.peers.slice(0, 3);

function fullyLinked() {
  return until("all three are linked and in sync", async () => {
    const statuses = await Promise.all(founders.map((peer) => peer.status()));
    return statuses.every(({ isReady, isSafeToStop }) => isReady && isSafeToStop);
  });
}

async function cutOffLeader(load: RecordedLoad, direction: "both ways" | "inwards" | "outwards") {
  const leader = await ensemble.leader();
  const rest = founders.filter((peer) => peer !== leader);
  const restIds = rest.map(({ id }) => id);
  if (direction !== "inwards") network.cut([leader.id], restIds);
  if (direction !== "outwards") network.cut(restIds, [leader.id]);
  await ensemble.leader(rest);
  await until("the old leader has stepped down", async () => (await leader.status()).role === "looking");
  await load.progress();
  network.heal();
  await fullyLinked();
}

/** With every host moved, no link can be made without resolving a name anew. */
async function moveHosts(load: RecordedLoad) {
  const { epoch } = await founders[0].status();
  for (const { id } of founders) network.move(id);
  await until("there is a new epoch", async () => (await founders[0].status()).epoch > epoch);
  await fullyLinked();
  await load.progress();
}

let load: RecordedLoad | undefined;
try {
  await ensemble.start(founders);
  load = await RecordedLoad.start(HOST_IDS.map((id) => `${hostName(id)}:${CLIENT_PORT}`).join(","));
  await load.progress();
  await fullyLinked();

  for (const direction of ["both ways", "inwards", "outwards"] as const) await cutOffLeader(load, direction);
  await moveHosts(load);
  await restartInTurn(ensemble, founders, load);
  await growAndShrink(ensemble, ensemble.peers.slice(3), load);

  const { owned } = await load.verify();
  assert.deepEqual([load.expiries, owned.length], [0, load.clients.length]);
} catch (error) {
  console.error(ensemble.log().slice(-100).join("\n"));
  throw error;
} finally {
  await load?.close();
  await ensemble.close();
}
