/** What an attempt leads to: its item is removed, delayed or made dead. Each function ends the claim at once. */
import {
  NodeExistsError,
  NoNodeError,
  type Operation,
  QuotaExceededError,
  RequestTooLargeError,
} from "@pocketzoo/client";
import { ignore } from "@pocketzoo/utilities";
import { describeError } from "../../common/describe-error.ts";
import { leaderTimeMs } from "../../common/leader-time.ts";
import { retry, unlessPresent } from "../../common/retry.ts";
import { keyPathsOf } from "../keys.ts";
import { DELAY_MS_MAX, delayFrom, ensureContainer, formatDead, renamed } from "../layout.ts";
import { type Claim, type Commit, nextAttempt } from "./claim.ts";

export interface RetryPolicy {
  readonly attemptsMax: number;
  readonly backoffMs: number;
}

/** Removes the item, in one transaction with `operations`. If they are refused, the attempt has failed. */
export function acknowledge(claim: Claim, operations: readonly Operation[], policy?: RetryPolicy): Promise<void> {
  return claim.endThrough((commit) =>
    freeingKey(claim, commit)([claim.deleteItem], 0, operations).catch(async (error) => {
      if (policy) await recordFailure(claim, commit, error, policy).catch(ignore);
      throw error;
    }),
  );
}

/** Delays the item, or after its last attempt makes it dead. The claim ends with `reason` if there is one. */
export function fail(claim: Claim, error: unknown, policy: RetryPolicy, reason?: Error): Promise<void> {
  return claim.endThrough((commit) => recordFailure(claim, commit, error, policy), reason);
}

/** Makes the item dead in place of this attempt. */
export function giveUp(claim: Claim, error: Error): Promise<void> {
  return claim.endThrough((commit) => moveToDead(claim, commit, nextAttempt(claim.item) - 1, error));
}

async function recordFailure(claim: Claim, commit: Commit, error: unknown, policy: RetryPolicy): Promise<void> {
  const { item, layout } = claim;
  const attempt = nextAttempt(item);
  if (attempt >= policy.attemptsMax) return moveToDead(claim, commit, attempt, error);
  const { zk, session } = claim.group.node;
  const delayMs = policy.backoffMs && Math.min(policy.backoffMs * 2 ** (attempt - 1), DELAY_MS_MAX);
  const delay = delayFrom(await leaderTimeMs(zk, layout.claims, session.signal), delayMs);
  await commit(claim.moveTo(`${layout.items}/${renamed(item.entry, attempt, delay)}`, item.data), item.data.length);
}

async function moveToDead(claim: Claim, commit: Commit, attempts: number, error: unknown): Promise<void> {
  const { item, layout } = claim;
  const { zk, session } = claim.group.node;
  const path = `${layout.dead}/${claim.id}`;
  const recordWith = (text: string) => formatDead({ ...item.entry, attempts }, text, item.data);
  const record = recordWith(await reserveRoom(claim, describeError(error)));
  const remove = freeingKey(claim, commit);
  try {
    await inDead(claim, path, () => remove(claim.moveTo(path, record), record.length));
  } catch (refusal) {
    const isCopied = refusal instanceof NodeExistsError && refusal.path === path;
    if (!(isCopied || refusal instanceof RequestTooLargeError)) throw refusal;
    // Only release 0.2.0 stored items this large. The copy is made first, so a crash between the two loses nothing.
    const copy = () => zk.create(path, recordWith("")).catch(unlessPresent);
    await inDead(claim, path, () => retry(zk, session.signal, copy));
    await remove([claim.deleteItem]);
  }
}

/**
 * Resolves with `text`, or with an empty string if the tree has no room for it. A move would hide that, since it frees
 * the claim's share of the reserve. So the text is first written to the claim's node, which gets no reserve for it.
 */
async function reserveRoom({ group, path }: Claim, text: string): Promise<string> {
  const { zk, session } = group.node;
  try {
    await retry(zk, session.signal, () => zk.multi([group.check, { type: "set", path, data: JSON.stringify(text) }]));
    return text;
  } catch (error) {
    // A missing node fails the move too, which says why.
    if (error instanceof QuotaExceededError || error instanceof NoNodeError) return "";
    throw error;
  }
}

/** Repeats `create` while it fails for want of the container above `path`. */
async function inDead({ group, layout }: Claim, path: string, create: () => Promise<unknown>): Promise<unknown> {
  for (;;) {
    try {
      return await create();
    } catch (error) {
      if (!(error instanceof NoNodeError && error.path === path)) throw error;
      await ensureContainer(group.node.zk, layout.dead, group.node.session.signal);
    }
  }
}

/** A key that an operator has deleted may be another item's by now, and must not keep this one in the queue. */
function freeingKey({ layout, item }: Claim, commit: Commit): Commit {
  const paths = keyPathsOf(layout, item.entry);
  if (paths === undefined) return commit;
  const freeKey = [paths.holder, paths.key].map((path): Operation => ({ type: "delete", path }));
  return (steps, ...rest) =>
    commit([...steps, ...freeKey], ...rest).catch((error) => {
      if (!(error instanceof NoNodeError && error.path === paths.holder)) throw error;
      return commit(steps, ...rest);
    });
}
