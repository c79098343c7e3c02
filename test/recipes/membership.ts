import assert from "node:assert/strict";
import { once } from "node:events";
import { Opcode } from "@pocketzoo/protocol";
import { campaign, discover, joinGroup, observeLeader, register, shareWork } from "@pocketzoo/recipes";
import { type Story, tracked } from "../client/target.ts";

export function membershipStories(story: Story) {
  story("leadership passes on resignation and expiry, and the candidate stands again", async (stage) => {
    const { zk, client, faulty, until, populated } = stage;
    const observer = await observeLeader(zk, "/election");
    assert.equal(observer.leader, undefined);
    const shaky = await faulty();
    const ann = await campaign(shaky.zk, "/election", { data: "ann" });
    const bob = await campaign(await client(), "/election", { data: "bob" });
    const first = await ann.elected();
    await until(() => observer.leader?.token === first.token);
    assert.deepEqual([String(observer.leader?.data), bob.term], ["ann", undefined]);

    const [, , [second]] = await Promise.all([shaky.expire(), once(ann, "deposed"), once(bob, "elected")]);
    assert.deepEqual([first.signal.aborted, ann.term, second.token > first.token], [true, undefined, true]);
    await until(() => String(observer.leader?.data) === "bob");

    await populated("/election", 2);
    await bob.resign();
    assert.ok((await ann.elected()).token > second.token);
    const waiting = assert.rejects(bob.elected(), { code: "RECIPE_CLOSED" });
    await Promise.all([bob.close(), waiting, ann.close()]);
    await until(() => observer.leader === undefined);
    await populated("/election", 0);
  });

  story("a directory follows registrations, and picks each instance in turn", async ({ zk, client }) => {
    const directory = await discover(zk, "/api");
    assert.deepEqual([directory.next(), directory.random()], [undefined, undefined]);
    const host = await client();
    const [[added], a] = await Promise.all([
      once(directory, "added"),
      register(host, "/api", { port: 1 }, { id: "a" }),
    ]);
    assert.deepEqual(added, { id: "a", value: { port: 1 } });
    const [[updated, previous]] = await Promise.all([once(directory, "updated"), a.update({ port: 2 })]);
    assert.deepEqual([updated.value, previous.value], [{ port: 2 }, { port: 1 }]);

    await host.create("/api/junk", "not JSON");
    const [, b] = await Promise.all([once(directory, "added"), register(host, "/api", null)]);
    assert.deepEqual(new Set([directory.next()?.id, directory.next()?.id]), new Set(["a", b.id]));
    await assert.rejects(register(host, "/api", 1, { id: "a" }), { code: "NODE_EXISTS" });
    await Promise.all([once(directory, "removed"), a.close()]);
    assert.equal(directory.random()?.id, b.id);
  });

  story("a registration comes back after expiry, deletion and lost replies", async ({ zk, faulty, until }) => {
    const host = await faulty();
    await zk.create("/api");
    host.wire.lose("reply", Opcode.create);
    const registration = await register(host.zk, "/api", 1);
    await registration.update(2);
    const current = async () => {
      await zk.sync();
      const node = await zk.get(registration.path).catch(() => undefined);
      return node?.stat.ephemeralOwner === host.zk.session.id && String(node.data) === "2";
    };
    await host.expire();
    await until(current);
    await zk.delete(registration.path);
    await until(current);
    await Promise.all([host.wire.lose("request", Opcode.delete), registration.close()]);
    assert.deepEqual(await host.zk.children("/api"), []);
  });

  story("an id is free again at once after a cancelled or closing registration", async ({ zk }) => {
    const signal = AbortSignal.abort();
    await assert.rejects(register(zk, "/api", 1, { id: "a", signal }), { name: "AbortError" });
    const second = await register(zk, "/api", 2, { id: "a" });
    await Promise.all([second.close(), register(zk, "/api", 3, { id: "a" })]);
    assert.equal(String((await zk.get("/api/a")).data), "3");
    await assert.rejects(register(zk, "/api", 4, { id: "a" }), { code: "NODE_EXISTS" });
  });

  story("a member waits for its namesake to leave, and never deletes it", async ({ zk, client, until }) => {
    const old = await client();
    await register(old, "/group", "old", { id: "a" });
    await assert.rejects(joinGroup(zk, "/group", "rash", { id: "a", signal: AbortSignal.timeout(50) }), {
      name: "TimeoutError",
    });
    const joining = tracked(joinGroup(await client(), "/group", "new", { id: "a" }));
    await zk.sync();
    assert.deepEqual([String((await zk.get("/group/a")).data), joining.settled], ['"old"', false]);
    await old.close();
    const group = await joining.promise;
    assert.deepEqual(group.instances, [{ id: "a", value: "new" }]);
    await group.close();
    await until(async () => (await zk.exists("/group/a")) === null);
  });

  story("work is shared evenly, and no partition ever has two workers", async ({ faulty, until }) => {
    const partitions = ["a", "b", "c", "d", "e", "f"];
    const grants = new Map();
    const failures: unknown[] = [];
    async function work({ partition, signal, grant }) {
      assert.notEqual(grants.get(partition)?.held, true);
      grants.set(partition, grant);
      await once(signal, "abort");
    }
    const join = async (sessionTimeoutMs?: number) => {
      const member = await faulty({ sessionTimeoutMs });
      const share = await shareWork(member.zk, "/work", { partitions, work });
      return { ...member, share: share.on("failure", (error) => failures.push(error)) };
    };
    const each = (members, count: number) =>
      until(() => members.every(({ share }) => share.partitions.length === count));

    const members = [await join(2000)];
    await each(members, 6);
    members.push(await join(), await join());
    await each(members, 2);
    members[0].wire.isolate();
    await each(members.slice(1), 3);
    members[0].wire.heal();
    await each(members, 2);
    await members.pop()?.share.close();
    await each(members, 3);
    assert.deepEqual(members.flatMap(({ share }) => share.partitions).sort(), partitions);
    assert.deepEqual(failures, []);
  });
}
