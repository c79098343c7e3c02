import assert from "node:assert/strict";
import { once } from "node:events";
import { hostname } from "node:os";
import { describe, test } from "node:test";
import { connect, digestAclEntry } from "@pocketzoo/client";
import { startEnsemble } from "@pocketzoo/peer";
import { enqueue, lock, schedule, shareWork } from "@pocketzoo/recipes";
import { reservePort } from "../../../test/support/ports.ts";
import { until } from "../../../test/support/until.ts";
import { exits, json } from "./command.ts";

const AS_SUPER = ["--auth", "digest:super:letmein"];
const hex = (id) => `0x${id.toString(16)}`;

async function start(t, size) {
  const superDigest = digestAclEntry("super", "letmein").id;
  const ensemble = await startEnsemble({ size, memory: true, clientPort: 0, superDigest, failureTimeoutMs: 30_000 });
  t.after(() => ensemble.close());
  await Promise.all(ensemble.peers.map((peer) => peer.ready()));
  return { ensemble, env: { POCKETZOO_SERVER: ensemble.connectString } };
}

describe("stuck locks", { concurrency: 2 }, () => {
  test("locks names the holder and then the waiters, and keeps their labels as text", async (t) => {
    const { ensemble, env } = await start(t, 1);
    const zk = await ensemble.connect();
    const labels = ["invoice \u001b[2J17\nholds", "b", "c", "d"];
    const grant = await lock(zk, "/lock", { label: labels[0] });
    for (const [ahead, label] of labels.slice(1).entries()) {
      lock(zk, "/lock", { label }).catch(() => {});
      await until("it waits", async () => (await zk.children("/lock")).length === ahead + 2);
    }
    await zk.create("/free");

    const [table, listed, free] = await Promise.all([
      exits(0, ["locks", "/lock"], { env }),
      json(["locks", "/lock"], { env }),
      exits(0, ["locks", "/free"], { env }),
      exits(4, ["locks", "/none"], { env }),
    ]);
    const [, holder, ...waiters] = table.stdout
      .trimEnd()
      .split("\n")
      .map((line) => line.split(/ {2,}/));
    const who = [hostname(), `${process.pid}`, hex(zk.session.id), `${grant.token}`];
    assert.deepEqual(holder, ["holds", "exclusive", listed[0].since, ...who, "invoice \\u001b[2J17\\u000aholds"]);
    assert.deepEqual(
      waiters.map((cells) => `${cells[0]} ${cells.at(-1)}`),
      ["waits b", "waits c", "waits d"],
    );
    assert.deepEqual(
      listed.map(({ label }) => label),
      labels,
    );
    assert.equal(free.stdout, "Nobody holds /free.\n");
  });

  test("locks, jobs and queues need no path, and locks shows what is held beneath one", async (t) => {
    const { ensemble, env } = await start(t, 1);
    const zk = await ensemble.connect();
    const empty = await Promise.all(["locks", "jobs", "queues"].map((name) => json([name], { env })));
    await lock(zk, "/locks/b", { label: "clear\u001b[2J" });
    await lock(zk, "/locks/a");
    await zk.create("/locks/free");
    await enqueue(zk, "/mail", "hello");
    await (await schedule(zk, "/report", { everyMs: 365 * 86_400_000 }, () => {})).close();
    const share = await shareWork(zk, "/rooms", { id: "ann", partitions: ["p"], work() {} });
    await until("it owns the partition", () => share.partitions.length === 1);
    const text = async (...args) => (await exits(0, args, { env })).stdout;

    const [all, beneath, rooms, jobs, queues, listed] = await Promise.all([
      text("locks"),
      json(["locks", "/locks"], { env }),
      text("locks", "/rooms"),
      text("jobs"),
      text("queues"),
      json(["queues", "/mail"], { env }),
      exits(4, ["jobs", "/none"], { env }),
    ]).finally(() => share.close());

    assert.deepEqual(empty, [[], [], []]);
    assert.match(all, /^PATH .*\n\/locks\/b +exclusive +\d+ s +0 .* clear\\u001b\[2J\n\/locks\/a .*\n\nGROUP /);
    assert.deepEqual(
      beneath.map(({ path }) => path),
      ["/locks/b", "/locks/a"],
    );
    assert.match(rooms, /^GROUP .*\n\/rooms +p +ann +\d+ s /);
    assert.match(jobs, /\n\/report +without a replica +0 +- +It is without a replica/);
    assert.match(queues, /\n\/mail +1 +0 +0 +0 +\d+ s\n$/);
    assert.deepEqual(Object.keys(listed[0]), ["path", "waiting", "delayed", "running", "dead", "oldestMs"]);
  });

  test("sessions shows where each is connected, and details only to the super user", async (t) => {
    const { ensemble, env } = await start(t, 3);
    const local = await ensemble.peers[0].connect({ sessionTimeoutMs: 60_000 });
    const remote = await connect(`127.0.0.1:${ensemble.peers[2].clientPort}`, { sessionTimeoutMs: 50_000 });
    t.after(() => remote.close());
    await remote.create("/mine", "", { ephemeral: true });
    const servers = `${ensemble.connectString},127.0.0.1:${await reservePort()}`;

    const [plain, table, partial] = await Promise.all([
      json(["sessions"], { env }),
      exits(0, ["sessions", ...AS_SUPER], { env }),
      exits(0, ["sessions", "--json", "--timeout", "3000", "-s", servers, ...AS_SUPER]),
    ]);
    const common = { isRevoked: false, ephemerals: [] };
    assert.deepEqual(plain.slice(0, 2), [
      { ...common, id: hex(local.session.id), timeoutMs: 60_000, ephemeralCount: 0, peer: 1 },
      { ...common, id: hex(remote.session.id), timeoutMs: 50_000, ephemeralCount: 1, peer: 3 },
    ]);
    assert.match(table.stdout, new RegExp(`^${hex(local.session.id)} +60000 ms +1 +in-process +0$`, "m"));
    assert.match(table.stdout, new RegExp(`^${hex(remote.session.id)} +50000 ms +3 +127.0.0.1:\\d+ +1 /mine$`, "m"));
    assert.match(partial.stderr, /did not list its connections/);
    assert.deepEqual(Object.keys(JSON.parse(partial.stdout)[1]).sort(), [...Object.keys(plain[1]), "address"].sort());
  });

  test("sessions revoke needs the super user, and ends the holder's grant", async (t) => {
    const { ensemble, env } = await start(t, 1);
    const zk = await ensemble.connect({ sessionTimeoutMs: 120_000 });
    const grant = await lock(zk, "/lock");
    const id = hex(zk.session.id);
    const [denied, missing] = await Promise.all([
      exits(6, ["sessions", "revoke", id, "--auth", "digest:super:wrong-guess"], { env }),
      exits(4, ["sessions", "revoke", "0x1", ...AS_SUPER], { env }),
      exits(2, ["sessions", "revoke", "17"], { env }),
    ]);
    assert.match(denied.stderr, /Only the super user may revoke/);
    assert.doesNotMatch(denied.stderr, /wrong-guess/);
    assert.match(missing.stderr, /There is no session 0x1\./);
    assert.equal(grant.held, true);

    await Promise.all([once(zk, "expired"), exits(0, ["sessions", "revoke", id, ...AS_SUPER], { env })]);
    assert.equal(grant.held, false);
    assert.match((await exits(0, ["sessions"], { env })).stdout, new RegExp(`^${id} +120000 ms +- +revoked +1$`, "m"));
  });

  test("a peer's handle lists more sessions than fit a page, and revokes with no login", async (t) => {
    const [peer] = (await start(t, 1)).ensemble.peers;
    const clients = await Promise.all(Array.from({ length: 30 }, () => peer.connect({ sessionTimeoutMs: 120_000 })));
    const long = `/${"x".repeat(1000)}`;
    const own = (zk) => Array.from({ length: 12 }, () => zk.create(long, "", { ephemeral: true, sequential: true }));
    await Promise.all(clients.flatMap(own));
    const ids = clients.map(({ session }) => session.id).sort((a, b) => Number(a - b));
    assert.equal(await peer.revokeSession(ids[20]), true);
    const sessions = (await peer.sessions()).filter(({ ephemeralCount }) => ephemeralCount > 0);
    assert.deepEqual(
      sessions.map(({ id, isRevoked, ephemeralCount, ephemerals }) => [
        id,
        isRevoked,
        ephemeralCount,
        ephemerals.length,
      ]),
      ids.map((id) => [id, id === ids[20], 12, 10]),
    );
  });
});
