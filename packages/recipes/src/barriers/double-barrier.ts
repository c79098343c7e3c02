import { checkOptions, checkPath, type WaitOptions } from "@pocketzoo/client";
import { abortable, abortSignal, anything, checkInteger, type Rules } from "@pocketzoo/utilities";
import { type Coordinator, randomTag } from "../common/coordinator.ts";
import { contend } from "../wait-queue/queue-node.ts";
import { BARRIER_MEMBER } from "../wait-queue/roles.ts";
import { awaitDepartures, awaitRound } from "./rounds.ts";

/** A round starts with one multi that names every member. */
const SIZE_MAX = 5_000;

export interface BarrierOptions extends WaitOptions {
  /** How many start and finish together. At most 5,000. */
  readonly size: number;
}

const BARRIER_RULES: Rules<BarrierOptions> = { size: anything, signal: abortSignal };

/** One member's part in a round of a double barrier. */
export interface Round extends AsyncDisposable {
  /** Aborts if this member drops out with its session, after which the others no longer wait for it. */
  readonly signal: AbortSignal;
  /** Resolves once every member of this round has left or died. */
  leave(options?: WaitOptions): Promise<void>;
  /** Leaves without waiting for the others. */
  close(): Promise<void>;
}

/**
 * Resolves once `size` members have arrived. Later arrivals form the next round, so the path can be used again at once.
 * A member that dies is not replaced, and the others are not told.
 */
export async function enterBarrier(zk: Coordinator, path: string, options: BarrierOptions): Promise<Round> {
  checkPath(path);
  checkOptions(options, BARRIER_RULES);
  const size = checkInteger("size", options?.size, 1, SIZE_MAX);
  return contend(zk, options.signal, async (node): Promise<Round> => {
    await node.enqueue(path, BARRIER_MEMBER.prefix(randomTag(zk), ""), undefined);
    const label = await awaitRound(node, path, size);
    const close = (): Promise<void> => node.release();
    return {
      signal: node.signal,
      async leave(waiting) {
        const { signal } = checkOptions(waiting);
        await Promise.all([abortable(close(), signal), awaitDepartures(zk, path, label, signal)]);
      },
      close,
      [Symbol.asyncDispose]: close,
    };
  });
}
