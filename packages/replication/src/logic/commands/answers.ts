import { Queue } from "@pocketzoo/utilities";
import type { Zxid } from "@pocketzoo/zab";
import { InvalidCommandError } from "../../errors.ts";
import { REFUSED } from "./encoding/digest.ts";

const NEEDS_UPGRADE: string =
  "The command was not applied: it holds a value, such as half an emoji or -0, that a member's earlier release would " +
  "change. Send it once every member is upgraded.";

export interface Settler {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Whoever waits for one request. */
export interface Callers {
  /** One for each command, and then those that wait only for the request. */
  readonly settlers: Settler[];
  /** For a change: takes the leader's reason to refuse it, or null. */
  readonly onVerdict?: (refusal: string | null) => void;
}

interface Answer {
  readonly zxid: Zxid;
  readonly settlers: Settler[];
  /** For each command, what `apply` returned or threw. */
  readonly results: readonly unknown[];
  readonly digests: readonly number[];
}

/**
 * The results of this replica's own commands, in their order, from `apply` until the log records their outcomes.
 *
 * Invariant: a caller is told no outcome that changed code could replace unnoticed, or that the leader did not get.
 */
export class Answers {
  #waiting = new Queue<Answer>();

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  add(answer: Answer): void {
    this.#waiting.push(answer);
  }

  /** Gives those of the entries before `unrecorded`, or all. */
  give(unrecorded?: Zxid): void {
    for (let next = this.#waiting.peek(); next; next = this.#waiting.peek()) {
      const { zxid, settlers, results, digests } = next;
      if (unrecorded !== undefined && zxid >= unrecorded && digests.length > 0) return;
      this.#waiting.shift();
      for (const [at, { resolve, reject }] of settlers.entries())
        (digests[at] === REFUSED ? reject : resolve)(results[at]);
    }
  }

  /** Returns those who waited. */
  abandon(): { readonly settlers: Settler[]; readonly commandCount: number }[] {
    const abandoned = this.#waiting.toArray();
    this.#waiting = new Queue();
    return abandoned.map(({ settlers, digests }) => ({ settlers, commandCount: digests.length }));
  }
}

/** Rejects the commands at these places, which a peer of format version 2 would change. Returns the other callers. */
export function refuseLeftOut(settlers: readonly Settler[], leftOut: readonly number[]): Settler[] {
  const refused = new Set(leftOut);
  for (const at of refused) settlers[at]?.reject(new InvalidCommandError(NEEDS_UPGRADE));
  return settlers.filter((_, at) => !refused.has(at));
}

/** Later commands may change the state before a result is given. Only plain data can be copied faithfully. */
export function copyOfResult(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  switch (Object.getPrototypeOf(value)) {
    case Array.prototype:
      return (value as unknown[]).map(copyOfResult);
    case Object.prototype: {
      const copy: Record<string, unknown> = { ...value };
      for (const key of Object.keys(copy)) copy[key] = copyOfResult(copy[key]);
      return copy;
    }
    case Map.prototype:
      return new Map(Array.from(value as Map<unknown, unknown>, ([key, each]) => [key, copyOfResult(each)]));
    case Set.prototype:
      return new Set(value as Set<unknown>);
    default:
      return value;
  }
}
