import { EventEmitter } from "node:events";
import type { DirectoryLock, MemoryFiles } from "@pocketzoo/storage";
import type { Failure } from "@pocketzoo/utilities";
import { ignore } from "@pocketzoo/utilities";
import type { Role } from "@pocketzoo/zab";
import { fromFailure, PeerClosedError, toFailure } from "../errors.ts";
import type { LogFields, LogLevel } from "../logic/environment.ts";
import type { PeerState, PeerStatus } from "../logic/reporting/status.ts";
import type { CallTarget } from "../node/calls.ts";
import type { RuntimeBoot, RuntimeReport } from "../node/messages.ts";
import { enterProcess, leaveProcess } from "../node/process-share.ts";
import { logTo, type ReplicaConfiguration } from "./configuration.ts";
import { askDiscovery } from "./discover.ts";
import { nameOf, type Watchable } from "./waiting.ts";

export interface PeerEvents {
  /** The role or the leader changed. */
  role: [role: Role, state: PeerState];
  /** It stopped by itself. With no listener nothing is thrown: `close` and later calls carry the error too. */
  error: [error: Error];
  /** It has stopped and released its directory. */
  close: [error: Error | undefined];
}

export interface RecoveryAnswer {
  readonly failure?: Failure;
}

interface LifecycleEvents {
  state: [PeerState];
  /** Once, when calls stop being answered. */
  stopping: [failure: Error | undefined];
}

/** A running replica, wherever its logic is: on this thread, in a worker, or in another process. */
export interface Running<Configuration extends ReplicaConfiguration = ReplicaConfiguration> {
  readonly lifecycle: Lifecycle<Configuration>;
  status(): Promise<PeerStatus>;
  /** Runs a task whose calls must all reach one thread. If the replica moves to another, the task is run again. */
  withThread<Result>(task: (thread: CallTarget) => Promise<Result>): Promise<Result>;
  /** The first step of a close, where others may share the replica. Resolves with whether it lives on with them. */
  passOn?(): Promise<boolean>;
  /** Only `Lifecycle.stop` calls it, once. It is bounded, and never rejects. */
  shutDown(): Promise<void>;
}

/** A replica's state from its start to its stop, as the application's thread sees it. */
export class Lifecycle<Configuration extends ReplicaConfiguration = ReplicaConfiguration>
  extends EventEmitter<LifecycleEvents>
  implements Watchable, CallTarget
{
  readonly configuration: Configuration;
  state: PeerState;
  failure: Error | undefined;
  readonly #running: Omit<Running, "lifecycle">;
  readonly #stopping = new AbortController();
  #stopped: Promise<void> | undefined;

  constructor(configuration: Configuration, running: Omit<Running, "lifecycle">) {
    super();
    this.#running = running;
    this.configuration = configuration;
    this.state = { id: configuration.settings.id, role: "looking", leader: undefined, epoch: 0, isReady: false };
    this.setMaxListeners(0);
  }

  get id(): number {
    return this.state.id;
  }

  get isStopped(): boolean {
    return this.#stopped !== undefined;
  }

  get stopSignal(): AbortSignal {
    return this.#stopping.signal;
  }

  status(): Promise<PeerStatus> {
    return this.#running.status();
  }

  readonly call: CallTarget["call"] = (name, args, transfer) =>
    this.#running.withThread((thread) => thread.call(name, args, transfer));

  stopReason(): Error {
    return this.failure ?? new PeerClosedError(`${nameOf(this)} is closed. Start a new one.`);
  }

  log(level: LogLevel, message: string, fields?: LogFields): void {
    logTo(this.configuration.logger, this.id, level, message, fields);
  }

  /** Bounded and repeatable. */
  stop(): Promise<void> {
    if (this.#stopped) return this.#stopped;
    this.#stopped = this.#running.shutDown();
    this.#stopping.abort();
    this.state = { ...this.state, role: "looking", leader: undefined, isReady: false };
    this.emit("stopping", this.failure);
    return this.#stopped;
  }

  /**
   * For a replica whose runtime starts in this process. `pocketzoo recover` reaches it through its directory's lock.
   * Call `release` once nothing can write there.
   */
  boot(lock: DirectoryLock | undefined, files: MemoryFiles = new Map()): { boot: RuntimeBoot; release(): void } {
    const { links, discover, directories, logger } = this.configuration;
    const share = enterProcess();
    const recover = (): Promise<RecoveryAnswer> =>
      this.call("recover", []).then(
        () => ({}),
        (error: unknown) => ({ failure: toFailure(error) }),
      );
    if (lock) lock.recover = recover;
    return {
      boot: {
        links,
        discover: typeof discover === "function" ? "function" : discover,
        storage: directories ?? { files },
        share,
        isLogging: logger !== undefined,
      },
      release() {
        leaveProcess(share);
        lock?.release();
      },
    };
  }

  receive(report: RuntimeReport): void {
    if (report.type === "state") this.setState(report.state);
    else if (report.type === "log") this.log(report.level, report.message, report.fields);
    else if (report.type === "discover") void this.#discover();
    else if (report.type === "failed") this.fail(fromFailure(report.failure));
  }

  setState(state: PeerState): void {
    if (this.isStopped) return;
    this.state = state;
    this.emit("state", state);
  }

  fail(error: Error): void {
    if (!this.isStopped) this.failure = error;
    void this.stop();
  }

  async #discover(): Promise<void> {
    const answer = await askDiscovery(this.configuration.discover ?? [], this.stopSignal).catch(
      ({ message }: Error) => message,
    );
    // The call fails only once the replica has stopped.
    await this.call("discovered", [answer]).catch(ignore);
  }
}
