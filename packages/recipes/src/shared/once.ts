import {
  abortable,
  BadVersionError,
  childPath,
  type Data,
  ignore,
  type NodeData,
  NoNodeError,
  type Operation,
  type Session,
} from "@pocketzoo/client";
import { OutcomeUnknownError } from "../errors.ts";
import { type Coordinator, checkCoordinator, uniqueTag } from "./coordinator.ts";
import { backOff, ensure, isTransient, retry, unlessMissing } from "./retry.ts";

/**
 * Makes a write that must not happen twice, within one session. After a lost reply `lookUp` finds the write's result,
 * or undefined if it did not happen. `signal` only prevents further attempts.
 */
export async function writeOnce<Result>(
  zk: Coordinator,
  session: Session,
  signal: AbortSignal | undefined,
  write: () => Promise<Result>,
  lookUp: () => Promise<Result | undefined>,
): Promise<Result> {
  for (;;) {
    session.signal.throwIfAborted();
    signal?.throwIfAborted();
    try {
      return await write();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    try {
      await settleWrites(zk, session);
      const result = await retry(zk, session.signal, lookUp);
      if (result !== undefined) return result;
    } catch (cause) {
      const message =
        "A write's reply was lost, and it can no longer be looked up. Read the current state to find out.";
      throw new OutcomeUnknownError(message, { cause });
    }
  }
}

/** A write from a lost connection may still be on its way. Once a later one has committed, it has landed or never will. */
export async function settleWrites(zk: Coordinator, session: Session): Promise<void> {
  await retry(zk, session.signal, () => zk.multi([]));
}

/** Commits operations that leave no trace of their author, together with a short-lived receipt under `receiptDir`. */
export function commitOnce(
  zk: Coordinator,
  receiptDir: string,
  operations: readonly Operation[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const attempt = async (): Promise<void> => {
    const session = await zk.connected({ signal });
    const path = childPath(receiptDir, `receipt-${uniqueTag(zk, session)}`);
    await writeOnce<unknown>(
      zk,
      session,
      signal,
      () => zk.multi([...operations, { type: "create", path, ephemeral: true }]),
      async () => (await zk.exists(path)) ?? undefined,
    );
    retry(zk, session.signal, () => zk.delete(path)).catch(ignore);
  };
  return abortable(retry(zk, signal, attempt), signal);
}

/** For each client, the latest change of each path that has one under way. */
const lastChanges = new WeakMap<Coordinator, Map<string, Promise<void>>>();

/** One client's changes to a node take turns, so that only other clients can make them conflict. */
function inTurn(zk: Coordinator, path: string, change: () => Promise<void>): Promise<void> {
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
export class Cell {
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
  change(
    compute: (node: NodeData | undefined) => Data | undefined | Promise<Data | undefined>,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const done = inTurn(this.#zk, this.#path, async () => {
      for (let conflicts = 0; ; conflicts++) {
        const node = await this.read(signal);
        const data = await compute(node);
        if (data === undefined || (await this.#replace(node, data, signal))) return;
        if (conflicts > 0) await backOff(this.#zk, conflicts, signal);
      }
    });
    return abortable(done, signal);
  }

  /** A missing node is first created empty, which everyone reads as missing too. */
  async #replace(node: NodeData | undefined, data: Data, signal: AbortSignal | undefined): Promise<boolean> {
    const path = this.#path;
    if (node === undefined) {
      await ensure(this.#zk, path, signal);
      return false;
    }
    try {
      await commitOnce(this.#zk, path, [{ type: "set", path, data, version: node.stat.version }], signal);
      return true;
    } catch (error) {
      if (error instanceof BadVersionError || error instanceof NoNodeError) return false;
      throw error;
    }
  }
}
