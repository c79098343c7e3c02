import { ignore, onAbort } from "@pocketzoo/client";
import { NoQuorumError } from "../errors.ts";
import type { PeerState } from "../logic/status.ts";
import { type Actor, within } from "./actor.ts";

export const DEFAULT_WAIT_MS = 10_000;
const EXPLANATION_MS = 1000;

export interface WaitOptions {
  signal?: AbortSignal | undefined;
  /** Default: 10,000. */
  timeoutMs?: number | undefined;
}

/** Waits until one of the actors' states satisfies `holds`. On a timeout, the error says who is missing and why. */
export async function waitFor(
  actors: readonly Actor[],
  holds: (state: PeerState) => boolean,
  { signal, timeoutMs = DEFAULT_WAIT_MS }: WaitOptions,
): Promise<void> {
  let check = ignore;
  let withdraw = ignore;
  let timer: NodeJS.Timeout | undefined;
  const isInTime = await new Promise<boolean>((resolve, reject) => {
    check = (): void => {
      if (signal?.aborted) reject(signal.reason);
      else if (actors.every((actor) => actor.isStopped)) reject(actors[0]?.stopReason());
      else if (actors.some((actor) => holds(actor.state))) resolve(true);
    };
    timer = setTimeout(resolve, Math.min(timeoutMs, 2 ** 31 - 1), false);
    withdraw = onAbort(signal, check);
    for (const actor of actors) actor.on("state", check).on("stopping", check);
    check();
  }).finally(() => {
    clearTimeout(timer);
    withdraw();
    for (const actor of actors) actor.off("state", check).off("stopping", check);
  });
  if (isInTime) return;

  const actor = actors.find((each) => !each.isStopped) ?? (actors[0] as Actor);
  const status = await within(EXPLANATION_MS, actor.call("status", []));
  const problem = status ? (status.problem ?? "It is still waiting for its seat.") : "Its worker does not answer.";
  throw new NoQuorumError(`Peer ${actor.configuration.settings.id} is not serving after ${timeoutMs} ms. ${problem}`);
}
