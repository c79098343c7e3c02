import { Alarm, Waiters, type WatchEvent } from "@pocketzoo/client";
import type { FailureEvents } from "../../background/background-recipe.ts";
import { WatchingRecipe } from "../../background/watching-recipe.ts";
import type { Coordinator } from "../../common/coordinator.ts";
import { leaderTimeMs } from "../../common/leader-time.ts";
import { unlessMissing } from "../../common/retry.ts";
import { ensureLayout, type QueueLayout } from "../layout.ts";
import { Backlog } from "./backlog.ts";

/** Falling further behind costs a listing of the whole queue. */
const EVENTS_MAX = 250_000;
/** Between two readings of the leader's clock, while an item is delayed. That clock may be set at any time. */
const CLOCK_INTERVAL_MS = { min: 10, max: 5000 };

/**
 * Keeps a `Backlog` current.
 *
 * Invariant: a delayed item becomes available only on a commit's time that has reached its due time. The local clock
 * only says when to look.
 */
export class QueueView extends WatchingRecipe<FailureEvents> {
  readonly layout: QueueLayout;
  backlog: Backlog = new Backlog();
  /** Aborts when the view or its client has closed. */
  readonly closed: AbortSignal = this.stopping;
  readonly #onChange: () => void;
  readonly #dueChanges = new Waiters();
  readonly #alarm: Alarm;
  #reading = { leaderMs: 0, atMs: Number.NEGATIVE_INFINITY };

  constructor(zk: Coordinator, layout: QueueLayout, onChange: () => void) {
    super(zk);
    this.layout = layout;
    this.#onChange = onChange;
    this.#alarm = new Alarm(zk.runtime);
  }

  /** Resolves once the queue's items are known. */
  async load(): Promise<void> {
    await this.watch(this.layout.root, { recursive: true, eventsMax: EVENTS_MAX });
    void this.repeat(() => this.#followClock());
  }

  /** Makes items that were handed out available again. */
  offer(...names: string[]): void {
    for (const name of names) this.backlog.offer(name);
    this.#onChange();
  }

  protected override async reload(): Promise<void> {
    const list = (path: string) => this.read((options) => this.zk.children(path, options).catch(unlessMissing));
    const [items, claims] = await Promise.all([list(this.layout.items), list(this.layout.claims)]);
    if (!items || !claims) {
      await ensureLayout(this.zk, this.layout, this.stopping);
      return this.reload();
    }
    const backlog = new Backlog();
    for (const name of claims) if (!name.includes(".")) backlog.addClaim(name);
    for (const name of items) backlog.addItem(name);
    if (backlog.nextDueMs !== undefined) await this.#advance(backlog);
    this.backlog = backlog;
    this.#dueChanges.wake();
    this.#onChange();
  }

  protected override apply(events: readonly WatchEvent[]): void {
    const { backlog } = this;
    const { nextDueMs } = backlog;
    const [items, claims] = [`${this.layout.items}/`, `${this.layout.claims}/`];
    for (const { type, path } of events) {
      if (type === "dataChanged") continue;
      if (path.startsWith(items)) {
        backlog[type === "created" ? "addItem" : "deleteItem"](path.slice(items.length));
      } else if (path.startsWith(claims) && !path.includes(".", claims.length)) {
        // A claim with a dot only names the owner.
        backlog[type === "created" ? "addClaim" : "deleteClaim"](path.slice(claims.length));
      }
    }
    if (backlog.nextDueMs !== nextDueMs) this.#dueChanges.wake();
    this.#onChange();
  }

  protected override async cleanUp(): Promise<void> {
    this.#alarm.clear();
  }

  async #followClock(): Promise<void> {
    const { nextDueMs } = this.backlog;
    if (nextDueMs === undefined) return this.#dueChanges.wait(this.stopping);
    const { leaderMs, atMs } = this.#reading;
    const intervalMs = Math.min(Math.max(nextDueMs - leaderMs, CLOCK_INTERVAL_MS.min), CLOCK_INTERVAL_MS.max);
    const leftMs = atMs + intervalMs - this.zk.runtime.monotonicMs();
    if (leftMs > 0) {
      this.#alarm.set(Math.ceil(leftMs), () => this.#dueChanges.wake());
      return this.#dueChanges.wait(this.stopping);
    }
    await this.#advance(this.backlog);
    this.#onChange();
  }

  async #advance(backlog: Backlog): Promise<void> {
    // Taken first, since items that arrive meanwhile may well be later than the reading.
    const { latestStartMs } = backlog;
    const leaderMs = await leaderTimeMs(this.zk, this.layout.claims, this.stopping);
    this.#reading = { leaderMs, atMs: this.zk.runtime.monotonicMs() };
    if (leaderMs < latestStartMs) backlog.restartDelays(leaderMs, latestStartMs);
    backlog.advanceTo(leaderMs);
  }
}
