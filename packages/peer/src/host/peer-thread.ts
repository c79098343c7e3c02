import { MessageChannel, type MessagePort, type Worker } from "node:worker_threads";
import type { PeerStatus } from "@pocketzoo/replication";
import {
  DataDirectory,
  fromFailure,
  Lifecycle,
  type SiblingRegistry,
  toFailure,
} from "@pocketzoo/replication/internals";
import type { DirectoryLock, MemoryFiles } from "@pocketzoo/storage";
import { PortMultiplexer, STOP_GRACE_MS, spawnWorker, type Wire } from "@pocketzoo/transport";
import { callSafely, ignore, within } from "@pocketzoo/utilities";
import { PEER_WORKER_SOURCE } from "../generated/worker-source.ts";
import type { RelayTarget } from "../worker/attach/greeting.ts";
import type { Call, LocalSession, PeerBoot, RelayBoot, ToHost } from "../worker/messages.ts";
import type { AttachPoint, Ports, Renewal } from "../worker/options.ts";
import type { Configuration } from "./configuration.ts";
import type { PeerCaller, RunningPeer } from "./running-peer.ts";

interface Launch {
  readonly configuration: Configuration;
  /** Of the peers that it may link with by MessagePort. Default: none. */
  readonly registry?: SiblingRegistry;
  /** What a peer in memory starts from. */
  readonly files?: MemoryFiles | undefined;
  /** A directory that is locked already, and where to serve its other users. */
  readonly shared?: { readonly lock: DirectoryLock; readonly attachPoint: AttachPoint };
}

interface PendingCall {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** A worker that runs a peer or relays to one, as the application's thread holds it. */
export class PeerThread implements RunningPeer, PeerCaller {
  readonly lifecycle: Lifecycle<Configuration>;
  ports: Ports = { clientPort: undefined, secureClientPort: undefined };
  /** Undefined until the peer's credentials have been renewed. */
  renewal: Renewal | undefined;

  readonly #channel = new MessageChannel();
  readonly #sessions = new PortMultiplexer<LocalSession>(this.#channel.port1);
  /** Call 0 is the start. */
  readonly #calls = new Map<number, PendingCall>();
  #lastCallId = 0;
  #worker: Worker | undefined;
  #released: Promise<void> = Promise.resolve();
  /** Undefined for a relay, and in memory. */
  #lock: DirectoryLock | undefined;
  /** Lets a peer make its last writes. A relay has none. */
  #flush: (() => Promise<void>) | undefined;
  #wantsFiles = false;
  #files: MemoryFiles | undefined;

  static async start({ configuration, registry, files, shared }: Launch): Promise<PeerThread> {
    const { directories } = configuration;
    const lock = shared?.lock ?? (directories ? await new DataDirectory(directories).claim() : undefined);
    const thread = new PeerThread(configuration);
    const { boot, release } = thread.lifecycle.boot(lock, files);
    const siblings = registry?.join(thread.lifecycle) ?? [];
    const peerBoot: PeerBoot = {
      ...boot,
      settings: configuration.settings,
      clientPorts: configuration.clientPorts,
      siblings,
      sessions: thread.#channel.port2,
      isAuditing: configuration.audit !== undefined,
      hostId: lock?.id,
      endedHosts: lock?.endedHolders.map(({ id, notes }) => ({ id, keptSessionIds: notes.map(Number) })) ?? [],
      attachPoint: shared?.attachPoint,
    };
    thread.#lock = lock;
    thread.#flush = async () => {
      thread.#files = await within(STOP_GRACE_MS, thread.call("stop", [thread.#wantsFiles]));
    };
    await thread.#spawn(
      peerBoot,
      siblings.map(({ port }) => port),
      release,
    );
    // If either fails, the next holder is told of them again.
    thread
      .call("endedHostsClosed", [])
      .then(() => lock?.forgetEndedHolders())
      .catch(ignore);
    return thread;
  }

  constructor(configuration: Configuration) {
    this.lifecycle = new Lifecycle(configuration, this);
  }

  /** For a new thread: relays to the peer of a directory's holder. It fails with `PeerClosedError` when that one goes. */
  relay(relayTo: RelayTarget): Promise<void> {
    return this.#spawn({ relayTo, sessions: this.#channel.port2 }, [], ignore);
  }

  status(): Promise<PeerStatus> {
    return this.call("status", []);
  }

  readonly call: PeerCaller["call"] = (name, args, transfer = []) => {
    if (this.lifecycle.isStopped) return Promise.reject(this.lifecycle.stopReason());
    const id = ++this.#lastCallId;
    this.#worker?.postMessage({ id, name, args } satisfies Call, transfer);
    return this.#expect(id) as Promise<never>;
  };

  withThread<Result>(task: (thread: PeerCaller) => Promise<Result>): Promise<Result> {
    return task(this);
  }

  openSession(session: LocalSession): Wire {
    return this.#sessions.open(session);
  }

  keepSession(id: bigint): void {
    try {
      if (!this.lifecycle.isStopped) this.#lock?.note(`${id}`);
    } catch (error) {
      this.lifecycle.log(
        "warn",
        `A kept session will end with this process, unless it is resumed first: ${(error as Error).message}`,
      );
    }
  }

  /** Stops a peer in memory, and resolves with its files, unless it had been stopped otherwise. */
  async stopForRestart(): Promise<MemoryFiles | undefined> {
    this.#wantsFiles = true;
    await this.lifecycle.stop();
    return this.#files;
  }

  async shutDown(): Promise<void> {
    if (this.#flush && !this.lifecycle.failure) await this.#flush();
    this.#rejectCalls();
    void this.#worker?.terminate();
    await within(STOP_GRACE_MS, this.#released);
    this.#worker?.unref();
    this.#sessions.close();
  }

  /** Resolves once the worker answers calls. `release` is called when it has ended, or could not be started. */
  async #spawn(boot: PeerBoot | RelayBoot, ports: MessagePort[], release: () => void): Promise<void> {
    const transfer = [boot.sessions, ...ports];
    const fail = (error: unknown): void => this.#receive({ type: "failed", failure: toFailure(error) });
    try {
      const worker = spawnWorker(PEER_WORKER_SOURCE, boot, transfer)
        .on("message", (message: ToHost) => this.#receive(message))
        .on("error", fail);
      this.#worker = worker;
      // A worker exits after its own workers have, so a lock is held until nothing can write, however long that is.
      this.#released = new Promise((resolve) => worker.once("exit", resolve)).then(release);
    } catch (error) {
      for (const port of transfer) port.close();
      release();
      fail(error);
      throw this.lifecycle.failure;
    }
    await this.#expect(0).catch(async (error: unknown) => {
      await this.lifecycle.stop();
      throw error;
    });
  }

  #receive(message: ToHost): void {
    switch (message.type) {
      case "started":
        this.ports = message;
        this.#settle(0)?.resolve(undefined);
        break;
      case "renewed":
        this.renewal = mergeRenewals(this.renewal, message.renewal);
        break;
      case "audit":
        for (const record of message.records)
          callSafely("The audit function", () => this.lifecycle.configuration.audit?.(record));
        // The call fails only once the peer has stopped.
        this.call("auditTaken", [message.bytes]).catch(ignore);
        break;
      case "result":
        if (message.failure) this.#settle(message.id)?.reject(fromFailure(message.failure));
        else this.#settle(message.id)?.resolve(message.value);
        break;
      default:
        this.lifecycle.receive(message);
        // A stop that is under way may be waiting for an answer.
        if (message.type === "failed") this.#rejectCalls();
    }
  }

  #expect(id: number): Promise<unknown> {
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  #settle(id: number): PendingCall | undefined {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    return call;
  }

  #rejectCalls(): void {
    for (const id of this.#calls.keys()) this.#settle(id)?.reject(this.lifecycle.stopReason());
  }
}

export function mergeRenewals(older: Renewal | undefined, { links, clients }: Renewal): Renewal {
  return { links: links ?? older?.links ?? null, clients: clients ?? older?.clients };
}
