import { childPath, type Operation, type Session } from "@pocketzoo/client";
import { abortable, ignore } from "@pocketzoo/utilities";
import { OutcomeUnknownError } from "../errors.ts";
import { type Coordinator, uniqueTag } from "./coordinator.ts";
import { isTransient, retry } from "./retry.ts";

/**
 * Makes a write that must not happen twice, within one session. After a lost reply `lookUp` finds the write's result,
 * or undefined if it did not happen. `signal` only prevents further attempts.
 */
export async function writeOnce<Result>(
  zk: Coordinator,
  session: Session,
  signal: Pick<AbortSignal, "throwIfAborted"> | undefined,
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

/** Commits operations whose result does not show who wrote it, together with a short-lived receipt under `receiptDir`. */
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
