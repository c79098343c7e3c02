import type { Operation } from "@pocketzoo/client";
import { batching, type Destination } from "../../common/batching.ts";
import { writeOnce } from "../../common/exactly-once.ts";

/** One claim's part in a transaction that ends claims. */
export interface Ending {
  /** The application's. They come first, so that an error's `operationIndex` is theirs. */
  readonly operations: readonly Operation[];
  /** Fails unless the claim stands. Endings that have the same one share it. */
  readonly fence: Operation;
  readonly steps: readonly Operation[];
  /** A node that `steps` delete, and that is no younger than the claim's `token`. */
  readonly deletedPath: string;
  readonly token: bigint;
}

function commitAll({ zk, session }: Destination, endings: readonly Ending[]): Promise<undefined[]> {
  const operations = endings.flatMap((ending) => ending.operations);
  operations.push(...new Set(endings.map(({ fence }) => fence)));
  for (const { steps } of endings) operations.push(...steps);
  const remains = async ({ deletedPath, token }: Ending): Promise<boolean> => {
    const stat = await zk.exists(deletedPath);
    return stat !== null && stat.czxid <= token;
  };
  const write = () => zk.multi(operations).then(() => []);
  const lookUp = async () => ((await Promise.all(endings.map(remains))).includes(true) ? undefined : []);
  return writeOnce<undefined[]>(zk, session, undefined, write, lookUp);
}

/** Commits an ending at most once, together with the others of its turn. */
export const commitEnding: (destination: Destination, ending: Ending, bytes: number) => Promise<void> =
  batching(commitAll);
