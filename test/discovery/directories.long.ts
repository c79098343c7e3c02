import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { restoreDirectory } from "../../packages/cli/src/data/index.ts";
import { PATIENTLY } from "../support/peers.ts";
import { until } from "../support/until.ts";
import { Group, newAddress, untilProblem, voterIds } from "./group.ts";

describe("directories under discovery", { concurrency: 5 }, () => {
  test("a damaged directory that has met no other refuses to start, and opens once it is mended", async (t) => {
    const group = new Group(t, { voters: 1 });
    const [peer] = await group.joinReady(1);
    await (await peer.connect()).create("/kept", "precious");
    await peer.close();
    const { dataDir, address } = group.optionsOf(peer);
    const log = join(
      dataDir,
      readdirSync(dataDir).find((name) => name.startsWith("log-")),
    );
    const [sound, damaged] = [readFileSync(log), readFileSync(log)];
    damaged[sound.indexOf("precious")] ^= 1;
    writeFileSync(log, damaged);
    await assert.rejects(group.join({ dataDir, address }), { code: "DATA_DAMAGED" });
    writeFileSync(log, sound);
    const [mended] = await group.joinReady(1, { dataDir, address });
    assert.equal(`${(await (await mended.connect()).get("/kept")).data}`, "precious");
  });

  test("copies of a directory that was started but never joined found an ensemble", async (t) => {
    const group = new Group(t);
    const image = await group.join();
    await image.close();
    const copies = ["a", "b", "c"].map((name) => join(group.root, name));
    for (const copy of copies) cpSync(group.optionsOf(image).dataDir, copy, { recursive: true });
    const peers = await Promise.all(copies.map((dataDir) => group.join({ dataDir })));
    await Promise.all(peers.map((peer) => peer.ready(PATIENTLY)));
    assert.equal((await voterIds(peers[0])).length, 3);
  });

  test("one backup restored on more replicas than vote serves on all, and a late one joins", async (t) => {
    const group = new Group(t, { voters: 1 });
    const [source] = await group.joinReady(1);
    const file = join(group.root, "backup");
    await (await source.connect()).create("/kept", "yes");
    await source.backup(file);
    await source.close();
    const [first, second, late] = ["a", "b", "c"].map((name) => join(group.root, name));
    for (const dataDir of [first, second, late]) await restoreDirectory({ dataDir, file });
    const address = await newAddress();
    group.listed.add(address);
    const peers = [await group.join({ dataDir: first }), await group.join({ dataDir: second, address })];
    for (const peer of peers) {
      await peer.ready(PATIENTLY);
      assert.equal(`${(await (await peer.connect()).get("/kept")).data}`, "yes");
    }
    await (await peers[0].connect()).set("/kept", "changed");
    const [joined] = await group.joinReady(1, { dataDir: late });
    assert.equal(`${(await (await joined.connect()).get("/kept")).data}`, "changed");

    const [newer, dataDir] = ["newer", "d"].map((name) => join(group.root, name));
    await joined.backup(newer);
    await restoreDirectory({ dataDir, file: newer });
    await untilProblem(await group.join({ dataDir }), /holds restored data/);
  });

  test("in memory, close leaves, so the last replica still serves", async (t) => {
    const peers = await new Group(t, { dataDir: undefined, memory: true }).joinReady(3);
    for (const peer of peers.slice(1)) await peer.close();
    await until("one votes", async () => (await voterIds(peers[0])).length === 1);
    await (await peers[0].connect()).create("/served", "");
  });

  test("close aborts a call of the discover function", async (t) => {
    const signals = [];
    const peer = await new Group(t).join({ discover: ({ signal }) => new Promise(() => signals.push(signal)) });
    await until("it is called", () => signals.length > 0);
    await peer.close();
    assert.ok(signals.at(-1).aborted);
  });
});
