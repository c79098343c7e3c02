import { Heap } from "./heap.ts";
import { type Entry, parseEntry } from "./layout.ts";

const SLACK = 64;

/** One consumer's picture of a queue: which items exist, which are claimed, and which to try next. */
export class Backlog {
  readonly #offered: () => void;
  readonly #items = new Map<string, Entry>();
  #claimed = new Set<string>();
  /** May hold entries that have since been claimed or deleted. `#queued` has the same names. */
  #heap = new Heap<Entry>();
  readonly #queued = new Set<string>();

  /** `offered` is called for each item that becomes worth trying. */
  constructor(offered: () => void) {
    this.#offered = offered;
  }

  /** Items in the queue, claimed or not. */
  get size(): number {
    return this.#items.size;
  }

  reset(items: readonly string[], claims: readonly string[]): void {
    this.#items.clear();
    this.#claimed = new Set(claims);
    this.#rebuild();
    for (const name of items) this.setItem(name, true);
  }

  setItem(name: string, exists: boolean): void {
    const entry = exists ? parseEntry(name) : undefined;
    if (entry) this.#items.set(name, entry);
    else this.#items.delete(name);
    this.offer(name);
    if (this.#heap.size > 2 * this.#items.size + SLACK) this.#rebuild();
  }

  setClaim(name: string, exists: boolean): void {
    if (exists) this.#claimed.add(name);
    else this.#claimed.delete(name);
    this.offer(name);
  }

  /** The best free item. It is not handed out again until a claim on it ends, or it is offered back. */
  next(): Entry | undefined {
    for (let entry = this.#heap.pop(); entry; entry = this.#heap.pop()) {
      this.#queued.delete(entry.name);
      if (this.#items.has(entry.name) && !this.#claimed.has(entry.name)) return entry;
    }
    return undefined;
  }

  offer(name: string): void {
    const entry = this.#items.get(name);
    if (entry === undefined || this.#claimed.has(name)) return;
    if (!this.#queued.has(name)) this.#heap.push(entry);
    this.#queued.add(name);
    this.#offered();
  }

  #rebuild(): void {
    this.#heap = new Heap();
    for (const name of this.#queued) {
      const entry = this.#items.get(name);
      if (entry) this.#heap.push(entry);
      else this.#queued.delete(name);
    }
  }
}
