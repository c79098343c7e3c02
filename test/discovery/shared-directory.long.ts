import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { joinEnsemble } from "@pocketzoo/peer";
import { closing, PATIENTLY } from "../support/peers.ts";
import { PATIENCE_MS, until } from "../support/until.ts";
import { Group, voterIds } from "./group.ts";

test("a member stays while any caller uses its directory, and leaves with the last, even if they go at once", async (t) => {
  const group = new Group(t);
  const [host, other] = await group.joinReady(3);
  const [options, { id }] = [group.optionsOf(host), host];
  const siblings = await Promise.all([1, 2, 3, 4].map(() => closing(t, joinEnsemble(options))));
  assert.deepEqual(
    siblings.map((sibling) => sibling.id),
    [id, id, id, id],
  );
  const zk = await siblings[1].connect({ connectTimeoutMs: PATIENCE_MS, sessionTimeoutMs: PATIENCE_MS });
  await zk.create("/mine", "", { ephemeral: true });
  await until("all three vote", async () => (await voterIds(other)).length === 3);
  const config = await zk.getConfig();

  await siblings[0].leave();
  await Promise.all([once(zk, "connected"), host.leave().then(() => group.listed.add(options.address))]);

  await siblings[1].ready(PATIENTLY);
  await zk.set("/mine", "still here");
  assert.deepEqual(await zk.getConfig(), config);

  await Promise.all(siblings.map((sibling) => sibling.leave()));

  await until("the member is gone", async () => (await other.status()).members.every((member) => member.id !== id));
});
