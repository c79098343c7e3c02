import assert from "node:assert/strict";
import { test } from "node:test";
import { newAuthority } from "../support/certificates.ts";
import { PATIENTLY } from "../support/peers.ts";
import { reservePort } from "../support/ports.ts";
import { Group, untilProblem } from "./group.ts";

test("a certificate must name the discover name or a listed host: the authority's signature admits nobody", async (t) => {
  const [authority, port] = [newAuthority(), await reservePort()];
  // The name stands for 127.0.0.1.
  const discover = () => [...group.listed].map((address) => address.replace("127.0.0.1:", "localhost:"));
  const group = new Group(t, { voters: 1, discover });
  const join = (host: string, name: string) =>
    group.join({ address: `${host}:${port}`, peerTls: authority.issue(name) });
  const founder = await join("127.0.0.1", "localhost");
  await founder.ready(PATIENTLY);

  const stranger = await join("127.0.0.2", "client.example");
  await untilProblem(stranger, /does not answer/);
  // The leader has listed and probed the stranger by the time that it admits these.
  const admitted = [await join("127.0.0.3", "localhost"), await join("127.0.0.4", "127.0.0.4")];
  await Promise.all(admitted.map((peer) => peer.ready(PATIENTLY)));

  const hosts = (await founder.status()).members.map(({ address }) => address.split(":")[0]);
  assert.deepEqual(hosts.sort(), ["127.0.0.1", "127.0.0.3", "127.0.0.4"]);
  const { id, ensembleId } = await stranger.status();
  assert.deepEqual([id, ensembleId], [-1, undefined]);

  await stranger.updateCredentials({ peerTls: authority.issue("127.0.0.2") });
  await stranger.ready(PATIENTLY);
});
