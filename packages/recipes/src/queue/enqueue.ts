import {
  checkOptions,
  type Data,
  NoNodeError,
  type Operation,
  type RequestError,
  type WaitOptions,
} from "@pocketzoo/client";
import { abortable, abortSignal, ignore, integer, list, type Rules, text } from "@pocketzoo/utilities";
import { BATCH_BYTES_MAX, batching } from "../common/batching.ts";
import { type Coordinator, checkCoordinator, randomTag, uniqueTag } from "../common/coordinator.ts";
import { writeOnce } from "../common/exactly-once.ts";
import { leaderTimeMs } from "../common/leader-time.ts";
import { retry, unlessMissing } from "../common/retry.ts";
import { formatSequence } from "../common/sequence.ts";
import { addUnlessDuplicate, type Enqueued } from "./keys.ts";
import {
  DELAY_MS_MAX,
  delayFrom,
  ensureLayout,
  formatPrefix,
  itemIdOf,
  keyDigestOf,
  layoutOf,
  NO_DELAY,
  PRIORITY_MAX,
  type Prefix,
  type QueueLayout,
} from "./layout.ts";

export interface EnqueueOptions extends WaitOptions {
  /** From 0, which is served first, to 999. Default 100. */
  readonly priority?: number | undefined;
  /** Nothing is added while an item with this key is waiting, delayed or running. A dead item frees its key. */
  readonly key?: string | undefined;
  /**
   * How long the item is held back, by the leader's clock. If that is set back to before the delay began, the delay
   * begins again.
   */
  readonly delayMs?: number | undefined;
  /** Committed in one transaction with the item, or not at all. If one fails, `enqueue` rejects with its error. */
  readonly commit?: readonly Operation[] | undefined;
}

const ENQUEUE_RULES: Rules<EnqueueOptions> = {
  priority: integer(0, PRIORITY_MAX),
  key: text,
  delayMs: integer(0, DELAY_MS_MAX),
  commit: list,
  signal: abortSignal,
};

/** Claims and moves carry an item's data with more paths. This pads a large item's enqueue, so that they fit if it did. */
const HEADROOM = { bytes: 1024, paths: 4 };

/** One item's part in a transaction. One that has more than `item` goes alone. */
interface Addition {
  readonly takeKey: readonly Operation[];
  readonly item: Operation;
  readonly commit: readonly Operation[];
  readonly isLarge: boolean;
}

/**
 * Resolves with the items' sequence numbers. The receipt takes the number after theirs, so it tells them even if the
 * reply is lost and the items have been consumed since.
 */
const addItems = batching<Addition, string>(async ({ zk, session, path }, additions) => {
  const { commit, isLarge } = additions[0] as Addition;
  const prefix = `${path}/receipt-${uniqueTag(zk, session)}-`;
  const data = isLarge ? Buffer.alloc(HEADROOM.bytes + HEADROOM.paths * Buffer.byteLength(path)) : "";
  const own: Operation[] = additions.flatMap(({ takeKey, item }) => [...takeKey, item]);
  own.push({ type: "create", path: prefix, data, ephemeral: true, sequential: true });

  const write = async (): Promise<string[]> => {
    const results = await zk.multi([...own, ...commit]).catch((error: RequestError) => {
      const index = (error.operationIndex ?? -1) - own.length;
      throw index < 0 ? error : Object.assign(error, { operationIndex: index });
    });
    return results.slice(own.length - additions.length - 1, own.length).map((result) => result.path);
  };
  const lookUp = async (): Promise<string[] | undefined> => {
    const [receipt] = await zk.getEphemerals(prefix);
    if (receipt === undefined) return undefined;
    const first = Number(receipt.slice(prefix.length)) - additions.length;
    return [...additions.map(({ item }, at) => item.path + formatSequence((first + at) | 0)), receipt];
  };
  const paths = await writeOnce(zk, session, undefined, write, lookUp);
  retry(zk, session.signal, () => zk.delete(paths.at(-1) as string)).catch(ignore);
  return additions.map(({ item }, at) => (paths[at] as string).slice(item.path.length));
});

/** Adds an item to the queue at `path`, once even if the reply is lost. */
export async function enqueue(zk: Coordinator, path: string, data: Data, options?: EnqueueOptions): Promise<Enqueued> {
  const { priority = 100, key, delayMs = 0, commit = [], signal } = checkOptions(options, ENQUEUE_RULES);
  const layout = layoutOf(path);
  const { session } = checkCoordinator(zk);
  // Every event and commit of an item carries its name, so the tag is short where the id also has the sequence number.
  const tag = key ? uniqueTag(zk, session) : randomTag(zk);
  const delay = delayMs > 0 ? delayFrom(await presentMs(zk, layout, signal), delayMs) : NO_DELAY;
  const prefix: Prefix = { priority, tag, keyDigest: key && keyDigestOf(key), attempts: 0, ...delay };
  const item: Operation = { type: "create", path: `${layout.items}/${formatPrefix(prefix)}`, data, sequential: true };
  const bytes = data?.length ?? 0;
  const isLarge = bytes >= BATCH_BYTES_MAX;
  const weight = key || commit.length > 0 ? BATCH_BYTES_MAX : bytes;

  return addUnlessDuplicate(zk, layout, prefix, signal, async (takeKey) => {
    const add = async (): Promise<string> => {
      const session = await zk.connected({ signal });
      return abortable(
        addItems({ zk, session, path: layout.items }, { takeKey, item, commit, isLarge }, weight),
        signal,
      );
    };
    for (;;) {
      try {
        return itemIdOf(prefix, await retry(zk, signal, add));
      } catch (error) {
        if (!(error instanceof NoNodeError && error.path === item.path)) throw error;
        await ensureLayout(zk, layout, signal);
      }
    }
  });
}

async function presentMs(zk: Coordinator, layout: QueueLayout, signal: AbortSignal | undefined): Promise<number> {
  for (;;) {
    const nowMs = await leaderTimeMs(zk, layout.claims, signal).catch(unlessMissing);
    if (nowMs !== undefined) return nowMs;
    await ensureLayout(zk, layout, signal);
  }
}
