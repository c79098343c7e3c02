import {
  abortable,
  abortSignal,
  clearTimeout,
  type Rules,
  setTimeout,
  TIMER_MS_MAX,
  timeout,
  within,
} from "@pocketzoo/utilities";
import { NO_ID } from "@pocketzoo/zab";
import { NoQuorumError } from "../errors.ts";
import type { PeerState, PeerStatus } from "../logic/reporting/status.ts";

export const DEFAULT_WAIT_MS = 10_000;
const EXPLANATION_MS = 1000;

export interface PeerWaitOptions {
  signal?: AbortSignal | undefined;
  /** Limits the wait for a quorum, which then rejects with `NoQuorumError`. It may be `Infinity`. Default: 10,000. */
  timeoutMs?: number | undefined;
}

export const PEER_WAIT_RULES: Rules<PeerWaitOptions> = { signal: abortSignal, timeoutMs: timeout };

/** A running replica, on this thread or another. */
export interface Watchable<State = PeerState> {
  readonly id: number;
  readonly state: State;
  readonly isStopped: boolean;
  /** Why calls are refused, once they are. */
  stopReason(): Error;
  status(): Promise<PeerStatus>;
  on(event: "state" | "stopping", listener: () => void): unknown;
  off(event: "state" | "stopping", listener: () => void): unknown;
}

export function nameOf({ id }: Pick<Watchable, "id">): string {
  return id === NO_ID ? "This peer" : `Peer ${id}`;
}

/** Waits until one of the replicas' states satisfies `holds`. On a timeout, the error says who is missing and why. */
export async function waitFor<State>(
  replicas: readonly Watchable<State>[],
  holds: (state: State) => boolean,
  { signal, timeoutMs = DEFAULT_WAIT_MS }: PeerWaitOptions,
): Promise<void> {
  let check = (): void => {};
  let timer: NodeJS.Timeout | undefined;
  const changed = new Promise<boolean>((resolve, reject) => {
    check = (): void => {
      if (replicas.every((replica) => replica.isStopped)) reject(replicas[0]?.stopReason());
      else if (replicas.some((replica) => holds(replica.state))) resolve(true);
    };
    timer = setTimeout(resolve, Math.min(timeoutMs, TIMER_MS_MAX), false);
  });
  const events = replicas.flatMap((replica) => (["state", "stopping"] as const).map((name) => ({ replica, name })));
  for (const { replica, name } of events) replica.on(name, check);
  check();
  const isInTime = await abortable(changed, signal).finally(() => {
    clearTimeout(timer);
    for (const { replica, name } of events) replica.off(name, check);
  });
  if (isInTime) return;

  const replica = replicas.find((each) => !each.isStopped) ?? (replicas[0] as Watchable<State>);
  const status = await within(EXPLANATION_MS, replica.status());
  const problem = status ? (status.problem ?? "It is still waiting for its seat.") : "Its worker does not answer.";
  throw new NoQuorumError(`${nameOf(replica)} is not serving after ${timeoutMs} ms. ${problem}`);
}
