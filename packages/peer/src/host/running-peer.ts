import type { Transferable } from "node:worker_threads";
import type { Running } from "@pocketzoo/replication/internals";
import type { Wire } from "@pocketzoo/transport";
import type { AnyCalls, LocalSession } from "../worker/messages.ts";
import type { Ports } from "../worker/options.ts";
import type { Configuration } from "./configuration.ts";

export interface PeerCaller {
  /** Rejects once the worker has stopped. */
  call<Name extends keyof AnyCalls>(
    name: Name,
    args: Parameters<AnyCalls[Name]>,
    transfer?: Transferable[],
  ): Promise<Awaited<ReturnType<AnyCalls[Name]>>>;
}

/** A running peer, wherever it runs: a running replica that takes sessions. */
export interface RunningPeer extends Running<Configuration> {
  readonly ports: Ports;
  /** The peer is passing from one host of its directory to the next. */
  readonly isMoving?: boolean;
  withThread<Result>(task: (thread: PeerCaller) => Promise<Result>): Promise<Result>;
  openSession(session: LocalSession): Wire;
  /** Spares the session when the next start finds that this process has ended. */
  keepSession(id: bigint): void;
}
