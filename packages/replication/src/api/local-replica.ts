import type { DirectoryLock } from "@pocketzoo/storage";
import { STOP_GRACE_MS } from "@pocketzoo/transport";
import { abortable, PocketzooError, within } from "@pocketzoo/utilities";
import { fromFailure, toFailure } from "../errors.ts";
import type { StateMachine } from "../logic/commands/application.ts";
import { ReplicaLogic } from "../logic/commands/replica-logic.ts";
import type { PeerStatus } from "../logic/reporting/status.ts";
import type { CallTarget, ReplicaCalls } from "../node/calls.ts";
import { DataDirectory } from "../node/disk/data-directory.ts";
import { ReplicaRuntime } from "../node/runtime.ts";
import type { ReplicaConfiguration } from "./configuration.ts";
import { Lifecycle, type Running } from "./lifecycle.ts";

/** A replica that runs on the application's thread. */
export class LocalReplica implements Running, CallTarget {
  readonly lifecycle: Lifecycle;
  #release: (() => void) | undefined;
  #runtime: ReplicaRuntime | undefined;
  #logic: ReplicaLogic | undefined;
  #calls: ReplicaCalls | undefined;

  static async start(configuration: ReplicaConfiguration, application: StateMachine): Promise<LocalReplica> {
    const { directories } = configuration;
    const lock = directories ? await new DataDirectory(directories).claim() : undefined;
    const replica = new LocalReplica(configuration);
    await replica.#start(application, lock).catch((error: unknown) => replica.#fail(error));
    const { lifecycle } = replica;
    if (!lifecycle.failure) return replica;
    await lifecycle.stop();
    throw lifecycle.failure;
  }

  private constructor(configuration: ReplicaConfiguration) {
    this.lifecycle = new Lifecycle(configuration, this);
  }

  /** Throws once the replica has stopped. */
  get logic(): ReplicaLogic {
    if (this.lifecycle.isStopped || !this.#logic) throw this.lifecycle.stopReason();
    return this.#logic;
  }

  status(): Promise<PeerStatus> {
    return this.call("status", []);
  }

  withThread<Result>(task: (thread: CallTarget) => Promise<Result>): Promise<Result> {
    return task(this);
  }

  readonly call: CallTarget["call"] = (name, args) => {
    const { lifecycle } = this;
    const calls = this.#calls;
    if (lifecycle.isStopped || !calls) return Promise.reject(lifecycle.stopReason());
    const answer = (async () => Reflect.apply(calls[name], calls, args))();
    return abortable(answer, lifecycle.stopSignal).catch((error: unknown) =>
      Promise.reject(lifecycle.isStopped ? lifecycle.stopReason() : error),
    );
  };

  async shutDown(): Promise<void> {
    // A failure is reported from inside the logic, which must return before it is closed.
    await null;
    const flushed = this.#runtime?.stop();
    this.#logic?.rejectAll(this.lifecycle.stopReason());
    if (flushed && !this.lifecycle.failure) await within(STOP_GRACE_MS, flushed);
    await within(STOP_GRACE_MS, Promise.resolve(this.#runtime?.release()).then(this.#release));
  }

  async #start(application: StateMachine, lock: DirectoryLock | undefined): Promise<void> {
    const { lifecycle } = this;
    const { boot, release } = lifecycle.boot(lock);
    this.#release = release;
    lock?.forgetEndedHolders();
    const runtime = new ReplicaRuntime(boot, {
      report: (report) => lifecycle.receive(report),
      fail: (error) => this.#fail(error),
    });
    this.#runtime = runtime;
    await runtime.network.open(boot.links);
    if (lifecycle.isStopped) return runtime.network.close();
    const settings = runtime.fit(lifecycle.configuration.settings);
    const { logic, recovery } = ReplicaLogic.open(runtime.disk, settings, runtime.environment, application);
    this.#logic = logic;
    this.#calls = runtime.callsOf(logic);
    runtime.start(logic, recovery.layout);
  }

  #fail(cause: unknown): void {
    const error = cause instanceof Error ? cause : new Error(String(cause));
    this.lifecycle.fail(
      error instanceof PocketzooError ? error : Object.assign(fromFailure(toFailure(error)), { cause }),
    );
  }
}
