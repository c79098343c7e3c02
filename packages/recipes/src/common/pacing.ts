import { sleep } from "@pocketzoo/client";
import type { Coordinator } from "./coordinator.ts";

const STEPS_PER_TICK = 256;

interface Pace {
  stepCount: number;
  /** Admits the current batch of steps. */
  admitted: Promise<void>;
  /** Resolves one timer after `admitted`. */
  next: Promise<void>;
}

const paces = new WeakMap<object, Pace>();

/**
 * Await this before a step that may follow thousands of others with no I/O between them. A group's steps proceed in
 * order, in batches with a timer between each two, so the application's timers run. A lone step never waits.
 */
export function pace(zk: Coordinator, group: object = zk): Promise<void> {
  let state = paces.get(group);
  if (!state) {
    state = { stepCount: 0, admitted: Promise.resolve(), next: Promise.resolve() };
    paces.set(group, state);
  }
  if (++state.stepCount % STEPS_PER_TICK === 0) {
    state.admitted = state.next;
    state.next = state.admitted.then(() => sleep(zk.runtime, 0));
  }
  return state.admitted;
}
