/**
 * A queue's nodes:
 *
 *   PATH/items/<name>                   persistent: an item that is waiting, delayed or running, with its data
 *   PATH/items/receipt-...              ephemeral and brief: proves an enqueue whose reply is lost. It is no item
 *   PATH/claims/<name>                  ephemeral: excludes other consumers
 *   PATH/claims/<name>.<tag and owner>  ephemeral: the owner of all the claims that its commit made, named after the first
 *   PATH/keys/<digest of a key>         persistent: the id of the item that holds the key
 *   PATH/keys/<digest of a key>/<id>    persistent: is deleted with the key, so that an item frees only its own
 *   PATH/dead/<id>                      persistent: a line of JSON with the attempts, the error and any key, then the data
 *
 * `keys` and `dead` are containers, so they may be missing. An item's name is
 *
 *   <priority>-<tag>[+k<digest of its key>][+a<attempts>][+d<due time>+w<delay>]-<sequence number>
 *
 * Release 0.2.0 sees only names without a plus. Sequence numbers give the order of arrival. Times are in base 36, so
 * that a full tree's reserve has room for every item to be retried.
 *
 * An item is running if `claims` has its name, and otherwise delayed until its due time. After that it is waiting, and
 * has been since the later of its ctime and its due time.
 *
 * A claim writes the item's data again, so its attempts are those in its name plus its node's version. A failed attempt
 * moves it to a new name. An unclaimed item whose version is not zero was therefore interrupted.
 */
import { createHash } from "node:crypto";
import { baseName, checkPath, childPath } from "@pocketzoo/client";
import type { Coordinator } from "../common/coordinator.ts";
import { fromJson } from "../common/json.ts";
import { ensure, retry, unlessPresent } from "../common/retry.ts";
import { InvalidValueError } from "../errors.ts";

export const PRIORITY_MAX = 999;
/** A century, which keeps due times safe integers. */
export const DELAY_MS_MAX: number = 36_525 * 86_400_000;
const ITEM_NAME = /^(\d{3})-([a-z\d]+)(?:\+k([\da-f]{32}))?(?:\+a(\d+))?(?:\+d([a-z\d]+)\+w([a-z\d]+))?-(-?\d{9,10})$/;

export interface QueueLayout {
  readonly root: string;
  readonly items: string;
  readonly claims: string;
  readonly keys: string;
  readonly dead: string;
}

export interface Delay {
  /** In milliseconds since 1970, by the leader's clock. Zero if there is no delay. */
  readonly dueMs: number;
  /** How long before its due time the delay began. */
  readonly delayMs: number;
}

export const NO_DELAY: Delay = { dueMs: 0, delayMs: 0 };

/** An item's name, up to the sequence number. */
export interface Prefix extends Delay {
  readonly priority: number;
  readonly tag: string;
  readonly keyDigest: string | undefined;
  /** Those made under earlier names. */
  readonly attempts: number;
}

/** What an item's name says. */
export interface ItemName extends Prefix {
  readonly name: string;
  readonly sequence: string;
  /** Orders by priority, then by arrival. */
  readonly rank: number;
}

export function layoutOf(root: string): QueueLayout {
  const below = childPath(checkPath(root), "");
  return { root, items: `${below}items`, claims: `${below}claims`, keys: `${below}keys`, dead: `${below}dead` };
}

export async function ensureLayout(
  zk: Coordinator,
  layout: QueueLayout,
  signal: AbortSignal | undefined,
): Promise<void> {
  await ensure(zk, layout.claims, signal);
  await ensure(zk, layout.items, signal);
}

/** Creates `keys` or `dead`. A full tree still admits a container. */
export async function ensureContainer(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<void> {
  await retry(zk, signal, () => zk.create(path, "", { container: true, signal }).catch(unlessPresent));
}

/** From a reading of the leader's clock, which is rounded down. */
export function delayFrom(nowMs: number, delayMs: number): Delay {
  return { dueMs: nowMs + delayMs + 1, delayMs: delayMs + 1 };
}

export function keyDigestOf(key: string): string {
  return createHash("sha256").update(key, "utf16le").digest("hex").slice(0, 32);
}

export function formatPrefix({ priority, tag, keyDigest, attempts, dueMs, delayMs }: Prefix): string {
  const marks = [
    keyDigest && `+k${keyDigest}`,
    attempts && `+a${attempts}`,
    dueMs && `+d${dueMs.toString(36)}+w${delayMs.toString(36)}`,
  ];
  return `${String(priority).padStart(3, "0")}-${tag}${marks.filter(Boolean).join("")}-`;
}

/** The name under which an item keeps its id, its key and its place. */
export function renamed(entry: ItemName, attempts: number, { dueMs, delayMs }: Delay = NO_DELAY): string {
  return formatPrefix({ ...entry, attempts, dueMs, delayMs }) + entry.sequence;
}

/** A plain item's name. A keyed item's has no sequence number, since the commit that assigns one also stores the id. */
export function itemIdOf({ priority, tag, keyDigest }: Prefix, sequence: string): string {
  const prefix = formatPrefix({ priority, tag, keyDigest: undefined, attempts: 0, ...NO_DELAY });
  return keyDigest ? prefix.slice(0, -1) : prefix + sequence;
}

/** Undefined for a name that is not an item's. Read as unsigned, the sequence keeps rising when it turns negative. */
export function parseEntry(name: string): ItemName | undefined {
  const match = ITEM_NAME.exec(name);
  if (match === null) return undefined;
  const [, digits, tag = "", keyDigest, attempts = 0, due = "0", delay = "0", sequence = ""] = match;
  const [priority, dueMs, delayMs] = [Number(digits), Number.parseInt(due, 36), Number.parseInt(delay, 36)];
  const rank = priority * 2 ** 32 + (Number(sequence) >>> 0);
  return { name, priority, tag, keyDigest, attempts: Number(attempts), dueMs, delayMs, sequence, rank };
}

/** Whether a child of `claims` names an owner. */
export function isOwnedClaim(name: string): boolean {
  const dot = name.indexOf(".");
  return dot > 0 && ITEM_NAME.test(name.slice(0, dot));
}

export interface DeadRecord {
  /** Its `attempts` are all that were made. */
  readonly entry: ItemName;
  readonly error: string;
  readonly data: Buffer;
}

/**
 * The first line leaves out what the id tells. Without an error it is shorter than what a retry adds to a name, so a
 * full tree's reserve has room for every item to die.
 */
export function formatDead({ attempts, keyDigest, sequence }: ItemName, error: string, data: Buffer): Buffer {
  const fields = keyDigest ? [attempts, error, keyDigest, sequence] : [attempts, error];
  return Buffer.concat([Buffer.from(`${JSON.stringify(fields)}\n`), data]);
}

export function parseDead(stored: Buffer, path: string): DeadRecord {
  const end = stored.indexOf("\n");
  const fields = fromJson(stored.subarray(0, end), path);
  const [attempts, error, keyDigest, sequence] = Array.isArray(fields) ? fields : [];
  const entry = parseEntry(baseName(path) + (keyDigest ? `+k${keyDigest}-${sequence}` : ""));
  if (entry && Number.isSafeInteger(attempts)) {
    return { entry: { ...entry, attempts }, error: String(error), data: stored.subarray(end + 1) };
  }
  throw new InvalidValueError(`${JSON.stringify(path)} does not hold a dead item. Delete the node.`);
}
