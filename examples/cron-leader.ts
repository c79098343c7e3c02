/** Three processes, each with a peer, link over TCP. Only the elected one runs the job, then it hands over. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { campaign, startPeer } from "pocketzoo";

const [id, peers] = process.argv.slice(2);

if (id && peers) {
  const dismissed = once(process, "disconnect");
  await using peer = await startPeer({ id: Number(id), peers: JSON.parse(peers), memory: true });
  const candidate = await campaign(await peer.connect(), "/cron");
  const term = await candidate.elected();
  for (let run = 1; run <= 2 && term.held; run++) {
    console.log(`Process ${id} runs the job.`);
    await setTimeout(100);
  }
  await candidate.close();
  process.send?.("done");
  await dismissed;
} else {
  const ids = [1, 2, 3];
  const probes = ids.map(() => createServer().listen(0));
  const addresses = probes.map((probe, index) => [ids[index], `127.0.0.1:${(probe.address() as AddressInfo).port}`]);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  const children = ids.map((id) =>
    fork(import.meta.filename, [`${id}`, JSON.stringify(Object.fromEntries(addresses))]),
  );
  await Promise.all(children.map((child) => once(child, "message")));
  for (const child of children) child.disconnect();
}
