import { once } from "node:events";
import { after, before, describe, it, type TestContext } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import {
  type Client,
  type ClientOptions,
  connect,
  connectTo,
  type Endpoint,
  nodeRuntime,
  parseConnectString,
  tcpEndpoint,
} from "@pocketzoo/client";
import { Wire } from "./wire.ts";

/** Servers to run a suite against. They know `SASL_USERS`, grant 1 s sessions, and sweep containers and TTL nodes often. */
export interface Target {
  connect(options?: ClientOptions): Promise<Client>;
  /** The same servers, for a `Wire` to wrap. */
  endpoints: readonly Endpoint[];
  connectString?: string;
  close(): Promise<void>;
}

export const SASL_USERS = { bob: "bob's secret" };

export function tcpTarget({ connectString, close }: { connectString: string; close(): Promise<void> }): Target {
  return {
    connect: (options) => connect(connectString, options),
    endpoints: parseConnectString(connectString).addresses.map((address) => tcpEndpoint(address)),
    connectString,
    close,
  };
}

/** Polls until `check` gives something truthy. The test's timeout ends the wait. */
async function until<Result>(signal: AbortSignal, check: () => Result | Promise<Result>) {
  for (;;) {
    const result = await check();
    if (result) return result;
    await delay(5, undefined, { signal });
  }
}

let rootCount = 0;

/** One test's view of a target: clients in a chroot of its own, closed when it ends. */
async function stage(t: TestContext, target: Target) {
  const chroot = `/test-${process.pid}-${rootCount++}`;
  const clients: Client[] = [];
  const keep = (client: Client) => clients[clients.push(client) - 1] as Client;
  t.after(() => Promise.all(clients.map((client) => client.close())));
  const client = async (options?: ClientOptions) => keep(await target.connect({ chroot, ...options }));
  const zk = await client();
  await zk.create("/");

  return {
    t,
    target,
    chroot,
    zk,
    client,
    until: <Result>(check: () => Result | Promise<Result>) => until(t.signal, check),

    /** Resolves once `path` has this many children, with their names. */
    populated: (path: string, count: number) =>
      until(t.signal, async () => {
        await zk.sync();
        const names = await zk.children(path).catch(() => []);
        return names.length === count && names;
      }) as Promise<string[]>,

    /** A client whose connection and wall clock the test controls. */
    async faulty(options?: ClientOptions) {
      const wire = new Wire(target.endpoints);
      const clock = { aheadMs: 0 };
      const runtime = { ...nodeRuntime, wallMs: () => Date.now() + clock.aheadMs };
      const zk = keep(await connectTo(wire.endpoints, { chroot, runtime, ...options }));
      /** Ends the session behind the client's back, and resolves once it has found out. */
      async function expire() {
        const expired = once(zk, "expired");
        wire.isolate();
        await (await target.connect({ session: zk.session })).close();
        wire.heal();
        await expired;
      }
      return { zk, wire, clock, expire };
    },
  };
}

export type Stage = Awaited<ReturnType<typeof stage>>;
export type Story = (title: string, body: (stage: Stage) => Promise<void>) => void;

/** Starts a target, runs the chapters' stories against it a few at a time, and closes it. */
export function runStories(name: string, start: () => Promise<Target>, chapters: ((story: Story) => void)[]) {
  describe(name, { concurrency: 4 }, () => {
    let target: Target;
    before(async () => {
      target = await start();
    });
    after(() => target?.close());
    for (const chapter of chapters) {
      chapter((title, body) => void it(title, { timeout: 30_000 }, async (t) => body(await stage(t, target))));
    }
  });
}

/** A promise that the test settles, such as by handing `resolve` to a watch. */
export function deferred<Value = void>() {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

/** Lets a test ask whether a promise has settled yet. */
export function tracked<Value>(promise: Promise<Value>) {
  const state = { promise, settled: false };
  const settle = () => {
    state.settled = true;
  };
  promise.then(settle, settle);
  return state;
}
