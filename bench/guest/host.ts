/** An application that does nothing but host a peer, and says what that costs it. It runs in a process of its own. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { type PeerOptions, startPeer } from "@pocketzoo/peer";
import { startTestEnsemble } from "@pocketzoo/testing";

const commands = {
  /** Milliseconds from the call to the acknowledgement. */
  async firstWrite(): Promise<number> {
    const startMs = performance.now();
    const zk = await (await startTestEnsemble({ size: 1 })).connect();
    assert.equal(await zk.create("/first"), "/first");
    return performance.now() - startMs;
  },

  /** Starts a peer, and keeps a session open on it. */
  async host(options: PeerOptions): Promise<null> {
    await (await startPeer(options)).connect({ connectTimeoutMs: 60_000 });
    return null;
  },

  /** Percentages of one core: for the whole process, and for the application's thread. */
  async usage(seconds: number): Promise<{ process: number; thread: number }> {
    const [cpuBefore, loopBefore] = [process.cpuUsage(), performance.eventLoopUtilization()];
    await sleep(seconds * 1000);
    const { user, system } = process.cpuUsage(cpuBefore);
    const { idle, active, utilization } = performance.eventLoopUtilization(loopBefore);
    return { process: (user + system) / 10 / (idle + active), thread: utilization * 100 };
  },
};

export type HostCommands = typeof commands;

process.on("message", async ([name, argument]: [keyof HostCommands, never]) => {
  process.send?.([await commands[name](argument)]);
});
process.on("disconnect", () => process.exit());
