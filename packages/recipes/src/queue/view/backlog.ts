import { type ItemName, parseEntry } from "../layout.ts";
import { SortedList } from "./sorted-list.ts";

/** Ranks are equal only where the sequence counter has stuck at its maximum. */
function byRank(a: ItemName, b: ItemName): number {
  return a.rank - b.rank || (a.name === b.name ? 0 : a.name < b.name ? -1 : 1);
}

function byDueTime(a: ItemName, b: ItemName): number {
  return a.dueMs - b.dueMs || byRank(a, b);
}

/** One consumer's view of a queue: which items exist, which are claimed or delayed, and which to try next. */
export class Backlog {
  /** How many available items others have claimed so far. */
  rivalClaimCount = 0;
  /** No item's delay began later than this. */
  latestStartMs = 0;
  readonly #items = new Map<string, ItemName>();
  readonly #claimed = new Set<string>();
  /** The items with a due time that `advanceTo` has not reached since they arrived. */
  readonly #delayed = new SortedList(byDueTime);
  /** The items that are not delayed, claimed or handed out. */
  readonly #available = new SortedList(byRank);

  /** Items in the queue, whatever their state. */
  get size(): number {
    return this.#items.size;
  }

  get availableCount(): number {
    return this.#available.size;
  }

  get nextDueMs(): number | undefined {
    return this.#delayed.at(0)?.dueMs;
  }

  isUnclaimed(name: string): boolean {
    return this.#items.has(name) && !this.#claimed.has(name);
  }

  addItem(name: string): void {
    const entry = parseEntry(name);
    if (entry === undefined || this.#items.has(name)) return;
    this.#items.set(name, entry);
    this.latestStartMs = Math.max(this.latestStartMs, entry.dueMs - entry.delayMs);
    if (entry.dueMs > 0) this.#delayed.add(entry);
    else this.offer(name);
  }

  deleteItem(name: string): void {
    const entry = this.#items.get(name);
    if (entry === undefined) return;
    this.#items.delete(name);
    if (entry.dueMs > 0) this.#delayed.delete(entry);
    this.#withdraw(entry);
  }

  addClaim(name: string): void {
    this.#claimed.add(name);
    const entry = this.#items.get(name);
    if (entry) this.#withdraw(entry);
  }

  deleteClaim(name: string): void {
    this.#claimed.delete(name);
    this.offer(name);
  }

  /** Makes available the items that are due at this reading of the leader's clock. */
  advanceTo(nowMs: number): void {
    for (let entry = this.#delayed.at(0); entry && entry.dueMs <= nowMs; entry = this.#delayed.at(0)) {
      this.#delayed.delete(entry);
      this.offer(entry.name);
    }
  }

  /**
   * For a leader's clock that was set back from `fromMs` to `nowMs`. Delays that began in between begin again now, or a
   * clock that was once a year ahead would hold their items back for a year.
   */
  restartDelays(nowMs: number, fromMs: number): void {
    if (this.latestStartMs === fromMs) this.latestStartMs = nowMs;
    for (const entry of this.#items.values()) {
      const startMs = entry.dueMs - entry.delayMs;
      if (startMs <= nowMs || startMs > fromMs || !this.#delayed.delete(entry)) continue;
      const restarted = { ...entry, dueMs: nowMs + entry.delayMs };
      this.#items.set(entry.name, restarted);
      this.#delayed.add(restarted);
    }
  }

  /** How many available items have the best priority, up to `countMax`. */
  countBest(countMax: number): number {
    const best = this.#available.at(0)?.priority;
    return this.#available.countLeading(({ priority }) => priority === best, countMax);
  }

  /**
   * The available item at `index`, if it has the best priority. It is not handed out again until a claim on it ends, or
   * it is offered back.
   */
  next(index = 0): ItemName | undefined {
    const entry = this.#available.at(index);
    if (!entry || entry.priority !== this.#available.at(0)?.priority) return undefined;
    this.#available.delete(entry);
    return entry;
  }

  offer(name: string): void {
    const entry = this.#items.get(name);
    if (!entry || this.#claimed.has(name) || (entry.dueMs > 0 && this.#delayed.has(entry))) return;
    this.#available.add(entry);
  }

  #withdraw(entry: ItemName): void {
    if (this.#available.delete(entry)) this.rivalClaimCount++;
  }
}
