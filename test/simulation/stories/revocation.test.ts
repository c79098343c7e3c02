import assert from "node:assert/strict";
import { test } from "node:test";
import { lock } from "@pocketzoo/recipes";
import { tracked } from "../../client/target.ts";
import { Story } from "./story.ts";

const TIMEOUT_MS = 4000;
/** How fast a simulated leader's clock may run. */
const CLOCK_RATE_MAX = 1.02;

/** A holder on a follower, a waiter, and an administrator. */
async function stuckLock(seed, { isEmbedded = false } = {}) {
  const story = await Story.begin({ voters: 3, delayMsMax: 2 }, seed);
  const [home, other] = story.followers;
  const holder = await story.client(home, { isEmbedded, sessionTimeoutMs: TIMEOUT_MS });
  const application = story.applications.at(-1);
  const grant = await story.finish(lock(holder, "/lock"));
  const waiter = await story.finish(story.connect(story.machines, { sessionTimeoutMs: 30_000 }));
  const admin = await story.client(other, { isSuper: true, sessionTimeoutMs: 30_000 });
  const next = tracked(lock(waiter, "/lock"));
  const { id, password } = holder.session;
  const isLive = () => story.running.every(({ logic }) => logic.tree.sessions.has(Number(id)));
  /** Resolves with when the leader applied it. */
  async function revoke() {
    const sessionOnLeader = () => story.leader.logic.tree.sessions.get(Number(id));
    const { connectionId } = sessionOnLeader();
    const revoked = admin.revokeSession(id);
    await story.until(() => sessionOnLeader().connectionId !== connectionId);
    const atMs = story.world.nowMs;
    assert.equal(await story.finish(revoked), true);
    return atMs;
  }
  /** Checks that the lock passes on, no sooner than a timeout after `revokedAtMs`. Resolves with how long it took. */
  async function handOver(revokedAtMs) {
    await story.until(() => !isLive());
    const tookMs = story.world.nowMs - revokedAtMs;
    assert.ok(tookMs * CLOCK_RATE_MAX >= TIMEOUT_MS, `expired after ${tookMs} ms`);
    assert.deepEqual([grant.held, next.settled], [false, false]);
    await story.until(() => next.settled);
    return tookMs;
  }
  await story.world.run(500);
  return { story, home, holder, application, grant, admin, id, password, isLive, revoke, handOver };
}

/** Asks to resume the session, and resolves with whether that was granted. */
async function resumes(story, machine, session) {
  const attempt = story.connect([machine], { session, sessionTimeoutMs: TIMEOUT_MS }).then(
    (client) => client.session.id === session.id,
    (error) => assert.equal(error.code, "SESSION_EXPIRED") ?? false,
  );
  return story.finish(attempt);
}

for (const isEmbedded of [false, true]) {
  const kind = isEmbedded ? "in-process" : "TCP";

  test(`a revoked ${kind} holder hears of it at once, and its lock passes on a timeout later`, async () => {
    const { story, holder, grant, id, isLive, revoke, handOver } = await stuckLock(1, { isEmbedded });
    const revokedAtMs = await revoke();
    await story.until(() => holder.state === "connected" && holder.session.id !== id);
    assert.deepEqual([grant.held, isLive()], [false, true]);
    await handOver(revokedAtMs);
  });

  test(`a frozen ${kind} holder's lease runs out before its lock passes on, across a change of leader`, async () => {
    for (let seed = 1; seed <= 4; seed++) {
      const { story, holder, application, grant, revoke, handOver } = await stuckLock(seed, { isEmbedded });
      application.freeze();
      const revokedAtMs = await revoke();
      assert.equal(grant.held, true);
      await story.world.run((seed - 1) * 1000);
      story.leader.stop("kill");
      await handOver(revokedAtMs);
      const late = holder.create("/late").catch((error) => error);
      application.thaw();
      assert.ok((await story.finish(late)) instanceof Error);
      assert.equal(story.read(story.leader, "/late"), undefined);
    }
  });
}

test("no leader resumes a revoked session, even after every peer has restarted", async () => {
  const { story, application, id, password, isLive, revoke, handOver } = await stuckLock(2);
  application.freeze();
  const revokedAtMs = await revoke();
  assert.equal(await resumes(story, story.leader, { id, password }), false);
  for (const machine of story.machines) machine.stop("power");
  for (const machine of story.machines) machine.start();
  await story.until(() => story.machines.every(({ logic }) => logic.replicator.state.isReady));
  for (const machine of story.machines) assert.equal(await resumes(story, machine, { id, password }), false);
  assert.ok(isLive());
  await handOver(revokedAtMs);
});

test("a holder whose peer has not heard of the revocation can neither write nor put off its expiry", async () => {
  const { story, home, holder, revoke, handOver } = await stuckLock(3);
  // The peer applies only what it has stored, so it goes on forwarding for the session.
  home.slownessMs = 900;
  const revokedAtMs = await revoke();
  await story.world.run(600);
  assert.equal(holder.state, "connected");
  const late = holder.create("/late").catch((error) => error);
  assert.ok((await story.finish(late)) instanceof Error);
  home.slownessMs = 0;
  assert.equal(story.read(story.leader, "/late"), undefined);
  assert.ok((await handOver(revokedAtMs)) < TIMEOUT_MS + 500);
});

test("revoking again does not restart the timeout", async () => {
  const { story, admin, id, revoke, handOver } = await stuckLock(4);
  const revokedAtMs = await revoke();
  await story.world.run(TIMEOUT_MS / 2);
  assert.equal(await story.finish(admin.revokeSession(id)), true);
  assert.ok((await handOver(revokedAtMs)) < TIMEOUT_MS + 500);
  assert.equal(await story.finish(admin.revokeSession(id)), false);
});

test("a session that was about to expire gets a whole timeout from the commit of its revocation", async () => {
  const { story, application, revoke, handOver } = await stuckLock(5);
  application.freeze();
  await story.world.run(TIMEOUT_MS - 1500);
  for (const machine of story.machines) machine.slownessMs = 400;
  const revokedAtMs = await revoke();
  for (const machine of story.machines) machine.slownessMs = 0;
  await handOver(revokedAtMs);
});

test("a revocation that takes longer than the session's timeout to commit still leaves it a whole one", async () => {
  const settings = { sessionTimeoutMinMs: 400 };
  const story = await Story.begin({ voters: 3, delayMsMax: 2, settings });
  const admin = await story.client(story.leader, { isSuper: true });
  const { id } = (await story.client(story.leader, { sessionTimeoutMs: 400 })).session;
  story.applications.at(-1).freeze();
  for (const machine of story.machines) machine.slownessMs = 800;
  await story.finish(admin.revokeSession(id));
  for (const machine of story.machines) machine.slownessMs = 0;
  await story.world.run(350);
  assert.ok(story.leader.logic.tree.sessions.has(Number(id)));
  await story.until(() => !story.leader.logic.tree.sessions.has(Number(id)));
});

test("only the super user revokes, and not its own session", async () => {
  const { story, holder, grant, admin, id } = await stuckLock(6);
  const refused = (promise, error) => story.finish(assert.rejects(promise, error));
  await refused(holder.revokeSession(admin.session.id), { code: "NO_AUTH", message: /Only the super user/ });
  await refused(admin.revokeSession(admin.session.id), { code: "BAD_ARGUMENTS", message: /itself/ });
  for (const bad of [Number(id), `${id}`, id + 2n ** 64n, undefined]) {
    await refused(admin.revokeSession(bad), { code: "BAD_ARGUMENTS", message: /bigint/ });
  }
  for (const none of [0n, -1n, 2n ** 63n - 1n]) assert.equal(await story.finish(admin.revokeSession(none)), false);
  await story.world.run(2 * TIMEOUT_MS);
  assert.equal(grant.held, true);
});
