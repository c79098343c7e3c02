import { PeerClosedError, type PeerState, type PeerStatus } from "@pocketzoo/replication";
import { Lifecycle, waitFor } from "@pocketzoo/replication/internals";
import { STOP_GRACE_MS, silentWire, type Wire } from "@pocketzoo/transport";
import { ignore, monotonicMs, setImmediate, within } from "@pocketzoo/utilities";
import type { LocalSession } from "../../worker/messages.ts";
import type { Ports, Renewal } from "../../worker/options.ts";
import type { Configuration } from "../configuration.ts";
import { mergeRenewals } from "../peer-thread.ts";
import type { RunningPeer } from "../running-peer.ts";
import type { DirectoryUse } from "./directory-use.ts";
import type { SharedDirectory } from "./shared-directory.ts";

/** How long a takeover waits for the new host to serve. Until then its tree may lack the last writes. */
const RESUME_MS = 2000;
/** How long `status` waits for another process. A takeover fits in it. */
const HOST_ANSWER_MS = 3000;

/** One caller's view of the peer in a shared directory. It stays the same while the peer moves from host to host. */
export class SharedPeer implements RunningPeer {
  readonly lifecycle: Lifecycle<Configuration>;
  readonly #directory: SharedDirectory;
  /** Its thread is stopped during a takeover. */
  #use: DirectoryUse;
  #unfollow: () => void = ignore;
  /** The latest takeover. It never rejects. */
  #takeover: Promise<void> = Promise.resolve();
  /** What earlier hosts were given, and this caller must go on with if it comes to host. */
  #renewal: Renewal | undefined;
  /** Set while a call for the status is overdue. No more are sent meanwhile. */
  #silentSinceMs: number | undefined;

  static async start(directory: SharedDirectory): Promise<SharedPeer> {
    return new SharedPeer(directory, await directory.enter());
  }

  private constructor(directory: SharedDirectory, use: DirectoryUse) {
    this.lifecycle = new Lifecycle(directory.configuration, this);
    this.#directory = directory;
    this.#use = use;
    this.#follow(use);
  }

  get ports(): Ports {
    return this.#use.thread.ports;
  }

  get isMoving(): boolean {
    return !this.lifecycle.isStopped && hasEnded(this.#use);
  }

  /** It answers even while the host is stopped. */
  async status(): Promise<PeerStatus> {
    const askedAtMs = monotonicMs();
    if (this.#silentSinceMs !== undefined) return this.#statusWithoutHost(this.#silentSinceMs);
    const answer = this.withThread((use) => use.call("status", []));
    const answered = answer.then(ignore, ignore).then(() => {
      this.#silentSinceMs = undefined;
      return true;
    });
    const isHost = (): boolean => this.#use.hostPid === undefined;
    // In two halves, so that a pause of this process is not blamed on the host.
    const half = (): Promise<unknown> => within(HOST_ANSWER_MS / 2, answered);
    if (isHost() || (await half()) || (await half()) || isHost()) return answer;
    this.#silentSinceMs ??= askedAtMs;
    return this.#statusWithoutHost(this.#silentSinceMs);
  }

  /** During a takeover the wire stays silent, and closes when a dial can succeed. That spares the client its backoff. */
  openSession(session: LocalSession): Wire {
    if (!hasEnded(this.#use)) return this.#use.thread.openSession(session);
    const wire = silentWire();
    void this.#takeover.then(() => setImmediate(() => wire.listener.closed()));
    return wire;
  }

  keepSession(id: bigint): void {
    this.#use.thread.keepSession(id);
  }

  async withThread<Result>(task: (use: DirectoryUse) => Promise<Result>): Promise<Result> {
    while (this.isMoving) await this.#takeover;
    if (this.lifecycle.isStopped) throw this.lifecycle.stopReason();
    const use = this.#use;
    return task(use).catch((error: unknown) => (hasEnded(use) ? this.withThread(task) : Promise.reject(error)));
  }

  passOn(): Promise<boolean> {
    return this.withThread((use) => use.passOn());
  }

  async shutDown(): Promise<void> {
    this.#unfollow();
    await Promise.all([this.#use.end(), within(STOP_GRACE_MS, this.#takeover)]);
  }

  #statusWithoutHost(silentSinceMs: number): PeerStatus {
    if (this.lifecycle.isStopped) throw this.lifecycle.stopReason();
    const pid = hasEnded(this.#use) ? undefined : this.#use.hostPid;
    return {
      ...this.lifecycle.state,
      role: "looking",
      leader: undefined,
      isReady: false,
      ensembleId: undefined,
      zxid: 0n,
      members: [],
      isSafeToStop: false,
      problem: this.#directory.describeSilence(pid, monotonicMs() - silentSinceMs),
    };
  }

  #follow(use: DirectoryUse): void {
    const followed = use.thread.lifecycle;
    const changed = (state: PeerState): void => this.lifecycle.setState(state);
    // Only a relay stops unasked with this error.
    const stopped = (): void => {
      const reason = followed.stopReason();
      if (reason instanceof PeerClosedError) this.#takeover = this.#takeOver();
      else this.lifecycle.fail(reason);
    };
    this.#use = use;
    this.lifecycle.log("info", use.hostPid === undefined ? "Hosting the peer" : "Attached to the directory's holder");
    followed.on("state", changed).once("stopping", stopped);
    this.#unfollow = () => void followed.off("state", changed).off("stopping", stopped);
    if (followed.isStopped) stopped();
    else changed(followed.state);
  }

  async #takeOver(): Promise<void> {
    const { lifecycle } = this;
    const signal = lifecycle.stopSignal;
    const { lifecycle: last, renewal } = this.#use.thread;
    if (renewal) this.#renewal = mergeRenewals(this.#renewal, renewal);
    lifecycle.setState(last.state);
    try {
      const use = await this.#directory.reenter(signal);
      // A worker that cannot answer fails by itself.
      if (this.#renewal && use.hostPid === undefined) use.call("renew", [this.#renewal]).catch(ignore);
      const wait = { signal, timeoutMs: RESUME_MS };
      await waitFor([use.thread.lifecycle], ({ role }) => role !== "looking", wait).catch(ignore);
      if (lifecycle.isStopped) return await use.end();
      this.#follow(use);
    } catch (error) {
      lifecycle.fail(error as Error);
    }
  }
}

function hasEnded({ thread }: DirectoryUse): boolean {
  return thread.lifecycle.isStopped;
}
