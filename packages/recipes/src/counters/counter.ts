import { checkOptions, checkPath, type NodeData, type WaitOptions } from "@pocketzoo/client";
import { checkInteger } from "@pocketzoo/utilities";
import { AtomicNode } from "../common/atomic-node.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { retry } from "../common/retry.ts";
import { InvalidValueError } from "../errors.ts";

function checkCount(name: string, value: number): number {
  return checkInteger(name, value, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

/** A whole number, stored as decimal text, that starts at zero. A change counts once even if its reply is lost. */
export class Counter {
  readonly path: string;
  readonly #zk: Coordinator;
  readonly #node: AtomicNode;

  constructor(zk: Coordinator, path: string) {
    this.path = checkPath(path);
    this.#zk = zk;
    this.#node = new AtomicNode(zk, path);
  }

  /** Includes every change that finished before the call. */
  async get(options?: WaitOptions): Promise<number> {
    const { signal } = checkOptions(options);
    await this.#catchUp(signal);
    return this.#parse(await this.#node.read(signal));
  }

  /** Resolves with the new value. */
  async add(amount = 1, options?: WaitOptions): Promise<number> {
    const { signal } = checkOptions(options);
    checkCount("amount", amount);
    let sum = 0;
    await this.#node.change((node) => {
      sum = checkCount("The counter", this.#parse(node) + amount);
      return String(sum);
    }, signal);
    return sum;
  }

  /** Resolves with whether the counter had the expected value, and so was set. */
  async compareAndSet(expected: number, value: number, options?: WaitOptions): Promise<boolean> {
    const { signal } = checkOptions(options);
    checkCount("expected", expected);
    checkCount("value", value);
    await this.#catchUp(signal);
    let matched = false;
    await this.#node.change((node) => {
      matched = this.#parse(node) === expected;
      return matched ? String(value) : undefined;
    }, signal);
    return matched;
  }

  #catchUp(signal: AbortSignal | undefined): Promise<void> {
    return retry(this.#zk, signal, () => this.#zk.sync(this.path, { signal }));
  }

  #parse(node: NodeData | undefined): number {
    const text = node?.data.toString().trim() || "0";
    if (/^-?\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
    throw new InvalidValueError(`${JSON.stringify(this.path)} does not hold a whole number. Use a node of its own.`);
  }
}

/**
 * The counter at `path`. It holds a safe integer, and takes one change per commit. Clients that compete for it take
 * turns in ephemeral children of its node, and one that stalls loses its turn within about half a second.
 */
export function counter(zk: Coordinator, path: string): Counter {
  return new Counter(zk, path);
}
