import { abortable } from "@pocketzoo/utilities";
import { batching } from "./batching.ts";
import type { Coordinator } from "./coordinator.ts";
import { retry } from "./retry.ts";

const touch = batching<undefined, number>(async ({ zk, path }, callers) => {
  const { mtime } = await zk.set(path, "");
  return callers.map(() => mtime);
});

/** The leader's clock at some moment during the call. It writes to `path`, which must exist and hold no data. */
export function leaderTimeMs(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<number> {
  const read = async () => touch({ zk, session: await zk.connected({ signal }), path }, undefined);
  return abortable(retry(zk, signal, read), signal);
}
