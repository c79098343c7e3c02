import { types } from "node:util";
import { STOP_GRACE_MS } from "@pocketzoo/transport";
import {
  abortable,
  abortSignal,
  checkInteger,
  InvalidOptionError,
  isRecord,
  must,
  object,
  type Rules,
  validateOptions,
  within,
} from "@pocketzoo/utilities";
import { NoQuorumError } from "../errors.ts";
import type { StateMachine } from "../logic/commands/application.ts";
import type { CommandMachine } from "../logic/commands/command-machine.ts";
import type { ReplicaMetrics } from "../logic/reporting/metrics.ts";
import { configureReplica } from "./configuration.ts";
import { LINK_CREDENTIAL_RULES, type LinkCredentials } from "./credentials.ts";
import { DISCOVERY_RULES, type DiscoveryOptions } from "./discover.ts";
import { Handle } from "./handle.ts";
import { LocalReplica } from "./local-replica.ts";
import {
  BASE_RULES,
  type BaseOptions,
  NETWORK_RULES,
  type NetworkOptions,
  PEER_LIST_RULES,
  type PeerListOptions,
} from "./options.ts";
import { DEFAULT_WAIT_MS, type PeerWaitOptions } from "./waiting.ts";

export interface ReplicaOptions<Command = unknown, Result = unknown, Value = unknown>
  extends BaseOptions,
    NetworkOptions,
    PeerListOptions,
    DiscoveryOptions {
  machine: StateMachine<Command, Result, Value>;
}

export interface CallOptions {
  /** Ends the wait. A command that has been submitted may still be applied. */
  signal?: AbortSignal | undefined;
}

const METHODS = ["apply", "snapshot", "restore"] as const;
const RULES: Rules<ReplicaOptions> = {
  ...BASE_RULES,
  ...NETWORK_RULES,
  ...PEER_LIST_RULES,
  ...DISCOVERY_RULES,
  machine: must(
    "an object with apply, snapshot and restore methods",
    (value) => isRecord(value) && METHODS.every((name) => typeof value[name] === "function"),
  ),
};
const CALL_RULES: Rules<CallOptions> = { signal: abortSignal };

/** One copy of a replicated state machine. It runs on the thread that started it. */
export class Replica<Command = unknown, Result = unknown> extends Handle {
  readonly #local: LocalReplica;
  readonly #machine: CommandMachine;

  /** @internal Use `startReplica`. */
  constructor(local: LocalReplica) {
    super(local, {
      sync: (options) => this.sync(options),
      finish: async () => local.lifecycle.isStopped || within(STOP_GRACE_MS, local.logic.idle()),
    });
    this.#local = local;
    this.#machine = local.logic.machine;
  }

  /** The ensemble's version, as far as this replica has applied its log. */
  get version(): number {
    return this.#machine.version ?? 1;
  }

  override async ready(options: PeerWaitOptions = {}): Promise<void> {
    await super.ready(options);
    // A new ensemble's first batch settles its version.
    if (this.#machine.version !== null) return;
    const { signal, timeoutMs = DEFAULT_WAIT_MS } = options;
    await abortable(within(timeoutMs, this.sync()), signal);
    if (this.#machine.version !== null) return;
    if (this.#local.lifecycle.isStopped) throw this.#local.lifecycle.stopReason();
    throw new NoQuorumError(`The new ensemble has not settled its version after ${timeoutMs} ms. Start every member.`);
  }

  /**
   * Resolves with what `apply` returned here, once the command and its outcome are on a quorum's disks. Plain data of
   * up to 1,000 values comes as a copy. Commands of one replica are applied in the order of these calls, and none
   * twice. Without a leader it waits. It rejects with `OutcomeUnknownError` if the replica caught up from a snapshot
   * while the command was in flight: read the state to tell.
   */
  submit(command: Command, options?: CallOptions): Promise<Result> {
    return this.#call(options, () => this.#local.logic.submit(command)) as Promise<Result>;
  }

  /** Once it resolves, this replica has applied every command that was acknowledged anywhere before the call. */
  sync(options?: CallOptions): Promise<void> {
    return this.#call(options, () => this.#local.logic.sync()) as Promise<void>;
  }

  /** Raises the ensemble's version to this code's, for good. It rejects while a member lacks that code, or is away. */
  raiseVersion(options?: CallOptions): Promise<void> {
    return this.#call(options, () => this.#local.logic.raiseVersion()) as Promise<void>;
  }

  async metrics(): Promise<ReplicaMetrics> {
    return structuredClone(this.#local.logic.replicator.metrics());
  }

  /** Later links use these, and those that are up stay up. If it rejects, nothing has changed. */
  async updateCredentials(credentials: LinkCredentials): Promise<void> {
    validateOptions(credentials, LINK_CREDENTIAL_RULES);
    await this.#local.call("renew", [{ links: await this.securityOf(credentials) }]);
  }

  #call(options: CallOptions | undefined, call: () => Promise<unknown>): Promise<unknown> {
    try {
      if (options === undefined) return call();
      validateOptions(options, CALL_RULES);
      options.signal?.throwIfAborted();
      return abortable(call(), options.signal);
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

/** Resolves when the replica runs, quorum or not, so replicas may start in any order. */
export async function startReplica<Command = unknown, Result = unknown, Value = unknown>(
  options: ReplicaOptions<Command, Result, Value>,
): Promise<Replica<Command, Result>> {
  object(RULES, "machine")(options, "");
  const { machine } = options;
  checkInteger("machine.version", machine.version ?? 1, 1);
  const method = METHODS.find((name) => types.isAsyncFunction(machine[name]));
  if (method) throw new InvalidOptionError(`machine.${method} is async, but must be synchronous.`);
  return new Replica(await LocalReplica.start(configureReplica(options), machine));
}
