import { type Client, type ClientOptions, connectTo, type Endpoint, type SessionKey } from "@pocketzoo/client";
import type { Identity } from "@pocketzoo/protocol";
import { waitFor } from "@pocketzoo/replication/internals";
import { timeoutSignal, within } from "@pocketzoo/utilities";
import { SharedLease } from "../worker/shared-lease.ts";
import type { RunningPeer } from "./running-peer.ts";

/** In an ACL, a client in this process counts as one on loopback. */
const LOCAL_IDENTITIES: readonly Identity[] = [{ scheme: "ip", id: "127.0.0.1" }];
const PINGS_PER_STALL = 10;
const CLOSE_WAIT_MS = 1000;

/** A way into a peer by MessagePort. It speaks the same bytes as a socket, to the same connection code. */
export function localEndpoint(worker: RunningPeer, identities: readonly Identity[] = LOCAL_IDENTITIES): Endpoint {
  const { maxStallMs } = worker.lifecycle.configuration.settings;
  return {
    name: `peer ${worker.lifecycle.id}`,
    // A write made there takes the fewest messages.
    isPreferred: worker.lifecycle.state.role === "leading",
    keepSession: (sessionId) => worker.keepSession(sessionId),
    open(listener) {
      const lease = new SharedLease();
      const wire = worker.openSession({ lease: lease.memory, identities });
      wire.listener = { received: (bytes) => listener.received(bytes), closed: () => listener.closed(), drained() {} };
      return {
        write: (bytes) => wire.write(bytes),
        close: () => wire.close(),
        setPaused: (isPaused) => (isPaused ? wire.pause() : wire.resume()),
        renewer: {
          pingIntervalMs: maxStallMs / PINGS_PER_STALL,
          leaseLeftMs: () => lease.leftMs(),
          monotonicLeaseLeftMs: () => lease.monotonicLeftMs(),
        },
      };
    },
  };
}

/** The in-process sessions of a peer or an ensemble. They end with it, or they would retry for ever. */
export class LocalClients {
  readonly #workers: readonly RunningPeer[];
  readonly #open = new Set<Client>();

  constructor(workers: readonly RunningPeer[]) {
    this.#workers = workers;
  }

  get #isGone(): boolean {
    return this.#workers.every((worker) => worker.lifecycle.isStopped);
  }

  async connect(options: ClientOptions = {}, identities?: readonly Identity[]): Promise<Client> {
    const workers = this.#workers;
    await waitFor(
      workers.map(({ lifecycle }) => lifecycle),
      ({ role }) => role !== "looking",
      {
        signal: options.signal,
        timeoutMs: options.connectTimeoutMs,
      },
    );
    const client = await connectTo(
      workers.map((worker) => localEndpoint(worker, identities)),
      { requestBytesMax: workers[0]?.lifecycle.configuration.settings.clients.requestBytesMax, ...options },
    );
    this.#open.add(client);
    client.once("closed", () => this.#open.delete(client));
    if (!this.#isGone) return client;
    await client.close();
    throw workers[0]?.lifecycle.stopReason();
  }

  /** With a quorum, their ephemeral nodes go at once rather than after a timeout. */
  async close(): Promise<void> {
    const sessions = [...this.#open].map((client) => client.session);
    const closing = Promise.all([...this.#open].map((client) => client.close()));
    if (this.#workers.some(({ lifecycle }) => lifecycle.state.role !== "looking")) await within(CLOSE_WAIT_MS, closing);
    if (!this.#workers.some(({ isMoving }) => isMoving)) return;
    // The host went before it could confirm, so the next one is asked.
    const signal = timeoutSignal(CLOSE_WAIT_MS);
    const closeAgain = async (session: SessionKey): Promise<void> => (await this.connect({ session, signal })).close();
    await within(CLOSE_WAIT_MS, Promise.allSettled(sessions.map(closeAgain)));
  }
}
