import { type Client, type ClientOptions, connectTo } from "@pocketzoo/client";
import type { EnsembleOptions, Peer } from "@pocketzoo/peer";
import {
  configureEnsemble,
  connectStringOf,
  localEndpoint,
  type PeerThread,
  startWorkers,
  validateClientOptions,
  validateEnsembleOptions,
} from "@pocketzoo/peer/internals";
import { ErrorCode, UnknownSessionError } from "@pocketzoo/protocol";
import type { PeerWaitOptions } from "@pocketzoo/replication/internals";
import { DEFAULT_WAIT_MS, SiblingRegistry, waitFor } from "@pocketzoo/replication/internals";
import { abortable, InvalidOptionError, timeoutSignal } from "@pocketzoo/utilities";
import type { LoopbackServer } from "./loopback-server.ts";
import { PeerSlot } from "./peer-slot.ts";
import { startRelay } from "./relay.ts";
import { type DropOptions, ReplyDrops } from "./reply-drops.ts";
import { filteredEndpoint } from "./reply-filter.ts";
import { type SessionRef, sessionIdOf } from "./session-ref.ts";
import { TestGroup } from "./test-group.ts";

const FIXED_OPTIONS = ["dataDir", "memory", "clientPort", "clientHost"] as const;
/** Short, since clients usually close just before their ensemble does. */
const CLOSE_TIMEOUT_MS = 200;

/** Those of `startEnsemble`, but `size` defaults to 1, and sessions may be as short as 100 ms. */
export type TestEnsembleOptions = Omit<EnsembleOptions, (typeof FIXED_OPTIONS)[number]>;

/**
 * Real in-memory peers, with fault injection. Peers are named by id, from 1.
 *
 * A partition breaks links at once rather than silencing them, and clients can still reach every peer. `stop` and
 * `restart` are orderly, so to test a crash, kill a process. A stopped peer's port is free until its restart.
 *
 * Peers, clients and recipes keep real time whatever the test runner fakes. Under node:test, load Pocketzoo before
 * mocking the timers.
 */
export class TestEnsemble extends TestGroup<Peer> {
  /** For any ZooKeeper client. It stays valid across restarts, and is served even while this thread is blocked. */
  readonly connectString: string;
  readonly #slots: readonly PeerSlot[];
  readonly #drops = new ReplyDrops();
  readonly #relays: LoopbackServer[] = [];
  readonly #clients = new Set<Client>();

  /** @internal Use `startTestEnsemble`. */
  static async start(options: EnsembleOptions): Promise<TestEnsemble> {
    const registry = new SiblingRegistry();
    const ensemble = new TestEnsemble(await startWorkers(configureEnsemble(options), registry), registry);
    try {
      for (const { port } of ensemble.#slots) ensemble.#relays.push(await startRelay(port, ensemble.#drops));
      await Promise.all(ensemble.peers.map((peer) => peer.ready()));
      return ensemble;
    } catch (error) {
      await ensemble.close();
      throw error;
    }
  }

  private constructor(workers: readonly PeerThread[], registry: SiblingRegistry) {
    const slots = workers.map((worker) => new PeerSlot(worker, registry));
    super(slots, "peer");
    this.connectString = connectStringOf(workers);
    this.#slots = slots;
  }

  /** Reaches the same peers through this thread, so that `dropReply` works on a TCP client. */
  get relayConnectString(): string {
    return this.#relays.map(({ address }) => address).join(",");
  }

  /** The voters, then the observers. A restart replaces a peer's handle. */
  get peers(): readonly Peer[] {
    return this.handles();
  }

  peer(id: number): Peer {
    return this.#slot(id).handle;
  }

  /** Opens an in-process session that outlives restarts. With `peer` it uses that one alone; otherwise any. */
  async connect(given: ClientOptions & { readonly peer?: number | undefined } = {}): Promise<Client> {
    validateClientOptions(given, "peer");
    const { peer, ...options } = given;
    const slots = peer === undefined ? this.#slots : [this.#slot(peer)];
    const wait = { signal: options.signal, timeoutMs: options.connectTimeoutMs };
    await waitFor(
      slots.map(({ watchable }) => watchable),
      ({ role }) => role !== "looking" || options.readOnly === true,
      wait,
    );
    const endpoints = slots.map((slot) => filteredEndpoint(() => localEndpoint(slot.worker), this.#drops));
    const requestBytesMax = slots[0]?.worker.lifecycle.configuration.settings.clients.requestBytesMax;
    const client = await connectTo(endpoints, { closeTimeoutMs: CLOSE_TIMEOUT_MS, requestBytesMax, ...options });
    this.#clients.add(client);
    client.once("closed", () => this.#clients.delete(client));
    if (this.isClosed) await client.close();
    this.checkOpen();
    return client;
  }

  /**
   * Ends a session as a timeout would. Resolves once the leader has deleted its ephemeral nodes. It comes without
   * warning, so a grant's `held` stays true until its client hears of it.
   */
  async expireSession(session: SessionRef, options: PeerWaitOptions = {}): Promise<void> {
    const id = sessionIdOf(session);
    const { worker } = this.#slot((await this.leader(options)).id);
    const isPossible = id > 0n && Number.isSafeInteger(Number(id));
    const signal = options.signal ?? timeoutSignal(options.timeoutMs ?? DEFAULT_WAIT_MS);
    if (isPossible && (await abortable(worker.call("expireSession", [Number(id)]), signal)) === ErrorCode.ok) return;
    throw new UnknownSessionError(`There is no session 0x${id.toString(16)}. It has ended, or is another ensemble's.`);
  }

  /**
   * Lets the next matching request take effect, then breaks its connection in place of the reply. Call it before making
   * the request, and await it after: it resolves when the reply has been dropped. It rejects with
   * `ReplyNotDroppedError` if nothing matched within `timeoutMs`, by default 10,000.
   */
  async dropReply(options: DropOptions = {}): Promise<void> {
    this.checkOpen();
    return this.#drops.arm(options);
  }

  /** @internal */
  protected async shutDown(): Promise<void> {
    this.#drops.close();
    await Promise.all([...this.#clients].map((client) => client.close()));
    await Promise.all([...this.peers, ...this.#relays].map((each) => each.close()));
  }

  #slot(id: number): PeerSlot {
    return this.slotIn(this.#slots, id);
  }
}

/** Resolves once every peer serves. */
export async function startTestEnsemble(options: TestEnsembleOptions = {}): Promise<TestEnsemble> {
  validateEnsembleOptions(options);
  const fixed = FIXED_OPTIONS.find((name) => name in options);
  if (fixed) {
    throw new InvalidOptionError(
      `A test ensemble is in memory and on free loopback ports, so it takes no ${fixed}. For that, use startEnsemble.`,
    );
  }
  const { size = 1, minSessionTimeoutMs = 100 } = options;
  return TestEnsemble.start({ ...options, size, minSessionTimeoutMs, memory: true, clientPort: 0 });
}
