import { cpSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { closing, PATIENTLY, scratchDirectory } from "../../../test/support/peers.ts";
import { reserveAddresses } from "../../../test/support/ports.ts";
import { CommandRefusedError, startReplica } from "../src/index.ts";

/** A stock of 100. `rules` are the machine's `version`, and `saleMax`, given the ensemble's version. */
export async function startShop(
  t,
  options,
  { version = 1, saleMax = (_version) => 100, result = (left) => left } = {},
) {
  const shop = { stock: 100, applied: [] };
  const machine = {
    version,
    apply(count, context) {
      shop.applied.push(count);
      if (count > saleMax(context.version)) throw new CommandRefusedError("Too many.");
      shop.stock -= count;
      return result(shop.stock);
    },
    snapshot: (context) => [context.version === 1 ? shop.stock : { stock: shop.stock }],
    restore([value], context) {
      shop.stock = context.version === 1 ? value : value.stock;
    },
  };
  const replica = await closing(t, startReplica({ ...options, machine }));
  const stopped = new Promise((resolve) => replica.once("close", resolve));
  return Object.assign(replica, { shop, stopped });
}

export async function startShops(t, rulesOfEach) {
  const peers = await reserveAddresses(rulesOfEach.length);
  const dataDirs = rulesOfEach.map(() => scratchDirectory());
  const start = (id, rules) => startShop(t, { id, peers, dataDir: dataDirs[id - 1] }, rules);
  const shops = await Promise.all(rulesOfEach.map((rules, at) => start(at + 1, rules)));
  await Promise.all(shops.map((shop) => shop.ready(PATIENTLY)));
  async function deploy(id, rules) {
    await shops[id - 1].close();
    shops[id - 1] = await start(id, rules);
    await shops[id - 1].ready(PATIENTLY);
  }
  return { shops, start, deploy };
}

/** What a sole replica's directory would hold after kill -9 now. */
export async function crashedCopyOf(dataDir) {
  for (;;) {
    const copy = scratchDirectory();
    try {
      cpSync(dataDir, copy, { recursive: true, filter: (path) => !basename(path).startsWith("lock") });
      return copy;
    } catch (error) {
      // The replica deletes the files that a snapshot covers.
      if (error.code !== "ENOENT") throw error;
      await sleep(10);
    }
  }
}
