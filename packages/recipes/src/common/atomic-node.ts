import {
  BadVersionError,
  type Data,
  type NodeData,
  NoNodeError,
  type Operation,
  type RequestError,
} from "@pocketzoo/client";
import { abortable } from "@pocketzoo/utilities";
import { type Coordinator, checkCoordinator } from "./coordinator.ts";
import { commitOnce } from "./exactly-once.ts";
import { pace } from "./pacing.ts";
import { backOff, ensure, retry, unlessMissing } from "./retry.ts";
import { hasTurns, Turn } from "./turns.ts";

type Compute = (node: NodeData | undefined) => Data | undefined | Promise<Data | undefined>;

/** For each client, the latest change of each path that has one under way. */
const lastChanges = new WeakMap<Coordinator, Map<string, Promise<void>>>();

/** One client's changes to a node run one at a time, so that only other clients can make them conflict. */
function serialize(zk: Coordinator, path: string, change: () => Promise<void>): Promise<void> {
  const byPath = lastChanges.get(checkCoordinator(zk)) ?? new Map<string, Promise<void>>();
  const done = (byPath.get(path) ?? Promise.resolve()).then(change);
  const forget = (): void => {
    if (byPath.get(path) === settled) byPath.delete(path);
  };
  const settled = done.then(forget, forget);
  lastChanges.set(zk, byPath.set(path, settled));
  return done;
}

/** A node that is changed by compare-and-set, exactly once for each change. */
export class AtomicNode {
  readonly #zk: Coordinator;
  readonly #path: string;

  constructor(zk: Coordinator, path: string) {
    this.#zk = zk;
    this.#path = path;
  }

  read(signal: AbortSignal | undefined): Promise<NodeData | undefined> {
    return retry(this.#zk, signal, () => this.#zk.get(this.#path, { signal }).catch(unlessMissing));
  }

  /** `compute` runs again after each conflict, and returns the new data or undefined to leave the node as it is. */
  change(compute: Compute, signal: AbortSignal | undefined): Promise<void> {
    const done = serialize(this.#zk, this.#path, () => this.#change(compute, signal));
    return abortable(done, signal);
  }

  /** A client takes a turn after a conflict, and whenever others wait for theirs. Otherwise the nearest would always win. */
  async #change(compute: Compute, signal: AbortSignal | undefined): Promise<void> {
    const [zk, path] = [this.#zk, this.#path];
    let turn: Turn | undefined;
    try {
      for (let conflicts = 0; ; ) {
        await pace(zk);
        let node = await this.read(signal);
        if (node && !turn && (conflicts > 0 || (node.stat.numChildren > 0 && (await hasTurns(zk, path, signal))))) {
          turn = await Turn.join(zk, path, signal);
          await turn?.wait(signal);
          node = await this.read(signal);
        }
        const data = await compute(node);
        if (data === undefined) return;
        // A missing node is first created empty, which everyone reads as missing too.
        if (node === undefined) {
          await ensure(zk, path, signal);
          continue;
        }
        const write: Operation = { type: "set", path, data, version: node.stat.version };
        if (await this.#commit(write, turn, signal)) return;
        if (conflicts++ > 1) await backOff(zk, conflicts, signal);
      }
    } finally {
      turn?.leave();
    }
  }

  /** Ends the turn in the same commit. Resolves with false after a conflict. */
  async #commit(write: Operation, turn: Turn | undefined, signal: AbortSignal | undefined): Promise<boolean> {
    try {
      await commitOnce(this.#zk, this.#path, turn ? [write, { type: "delete", path: turn.path }] : [write], signal);
      turn?.markEnded();
      return true;
    } catch (error) {
      // Losing the turn must not cost the change, or slow clients would undo each other for ever.
      if (turn && (error as RequestError | undefined)?.operationIndex === 1)
        return this.#commit(write, undefined, signal);
      if (error instanceof BadVersionError || error instanceof NoNodeError) return false;
      throw error;
    }
  }
}
