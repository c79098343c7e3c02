import { type Client, NoNodeError } from "@pocketzoo/client";
import { type Contender, holders } from "@pocketzoo/recipes";
import { mayHaveHolders } from "@pocketzoo/recipes/internals";
import {
  formatDuration,
  type HeldLock,
  heldLocks,
  type OwnedPartition,
  type Participant,
  survey,
} from "@pocketzoo/recipes/overview";
import { hex } from "@pocketzoo/utilities";
import { type Command, command } from "../command.ts";
import { columns, report } from "../output.ts";
import { inSession, SESSION_FLAGS, type SessionValues } from "../remote.ts";

const WHO = ["HOST", "PID", "SESSION", "TOKEN", "LABEL"];

export const locks: Command = command({
  operands: ["[PATH]"],
  flags: SESSION_FLAGS,
  notes: [
    "For a lock, semaphore, election, job or queue: its holders, and its waiters in the order of their turns.",
    "For any other PATH, or none: the locks held beneath it, longest first, and the owners of partitions.",
    'To free a stuck lock, give its holder\'s session to "pocketzoo sessions revoke".',
  ],
  run: (flags, path) =>
    inSession(flags, async (client) => {
      const isLock = path !== undefined && mayHaveHolders(path, await childrenOf(client, path));
      await (isLock ? showContenders(flags, client, path) : showHeld(flags, client, path));
    }),
});

function childrenOf(client: Client, path: string): Promise<string[]> {
  return client.children(path).catch((error: unknown) => {
    if (!(error instanceof NoNodeError)) throw error;
    throw new NoNodeError(`There is no node at ${path}, so nobody holds a lock there.`, { path });
  });
}

async function showContenders(flags: SessionValues, client: Client, path: string): Promise<void> {
  const contenders = await holders(client, path);
  const table = columns([["STATE", "KIND", "SINCE", ...WHO], ...contenders.map(contenderRow)]);
  const withoutData = contenders.map(({ data: _, ...contender }) => contender);
  report(flags, withoutData, contenders.length > 0 ? table : [`Nobody holds ${path}.`]);
}

async function showHeld(flags: SessionValues, client: Client, path: string | undefined): Promise<void> {
  const { locks, partitions } = await heldLocks(await survey(client, path ?? "/"));
  const tables = [
    [["PATH", "KIND", "HELD FOR", "WAITING", ...WHO], ...locks.flatMap(lockRows)],
    [["GROUP", "PARTITION", "OWNER", "HELD FOR", ...WHO], ...partitions.map(partitionRow)],
  ];
  const lines = tables.flatMap((rows) => (rows.length > 1 ? ["", ...columns(rows)] : [])).slice(1);
  report(flags, [...locks, ...partitions], lines.length > 0 ? lines : [`Nobody holds ${path ?? "a lock"}.`]);
}

function who({ host, pid, sessionId, token, label }: Participant): string[] {
  return [host ?? "-", `${pid ?? "-"}`, sessionId === 0n ? "-" : hex(sessionId), `${token}`, label ?? ""];
}

function contenderRow(contender: Contender): string[] {
  const { kind, isHolding, since, path } = contender;
  if (kind === "foreign") return ["-", kind, since.toJSON(), ...who(contender).slice(0, -2), "-", path];
  return [isHolding ? "holds" : "waits", kind, since.toJSON(), ...who(contender)];
}

/** A row for each holder. */
function lockRows({ path, since, heldMs, holders, waiterCount }: HeldLock): string[][] {
  return holders.map((holder) => {
    const heldFor = formatDuration(heldMs - (holder.since.getTime() - since.getTime()));
    return [path, holder.kind, heldFor, `${waiterCount}`, ...who(holder)];
  });
}

function partitionRow({ group, partition, owner, heldMs, holders: [holder] }: OwnedPartition): string[] {
  return [group, partition, owner, formatDuration(heldMs), ...who(holder)];
}
