import { Alarm, elapsedMs, type Instant, type NodeData, now, Waiters } from "@pocketzoo/client";
import { AtomicNode } from "../common/atomic-node.ts";
import { type Coordinator, uniqueTag } from "../common/coordinator.ts";
import { toJson } from "../common/json.ts";
import { checkRoomToWait } from "../common/waiting-calls.ts";
import { OutcomeUnknownError } from "../errors.ts";
import { Ledger } from "./ledger.ts";
import { clockMs, type Pace, Span, slowed, usableCount } from "./span.ts";

/**
 * A process reserves this long before its first slot, plus a share of the time that it has waited. So the one that has
 * waited longest goes next, and one that keeps restarting cannot run the debt up.
 */
const LEAD = { ms: 20, shareOfWait: 1 / 16 };
const MARGIN = { msMax: 10_000, decay: 0.9 };
const PAUSE_MS_MAX = 5000;

interface Holding {
  readonly span: Span;
  readonly tag: string;
  readonly reservedAt: Instant;
}

/** Hands one limiter's permits to this process's callers, in order of arrival. One write serves all that wait. */
export class Dispenser {
  /** Aborts when it is idle, or has failed. It then takes no more calls. */
  readonly closed: AbortSignal;
  readonly #zk: Coordinator;
  readonly #path: string;
  readonly #pace: Pace;
  readonly #node: AtomicNode;
  readonly #ledger: Ledger;
  readonly #takers = new Waiters();
  readonly #triers = new Waiters();
  /** How many of the triers that were last woken got a permit, and have yet to learn it. */
  #grantedTrierCount = 0;
  readonly #wakeUps = new Waiters();
  #holding: Holding | undefined;
  #waitingSinceMs: number | undefined;
  #marginMs = 0;
  #isServing = false;

  constructor(zk: Coordinator, path: string, pace: Pace) {
    this.#zk = zk;
    this.#path = path;
    this.#pace = pace;
    this.#node = new AtomicNode(zk, path);
    this.#ledger = new Ledger(zk, path, () => this.#isServing);
    this.closed = this.#ledger.closed;
  }

  async take(signal: AbortSignal | undefined): Promise<void> {
    await this.#wait(this.#takers, signal);
    this.closed.throwIfAborted();
  }

  async tryTake(signal: AbortSignal | undefined): Promise<boolean> {
    this.#wakeUps.wake();
    await this.#wait(this.#triers, signal);
    this.closed.throwIfAborted();
    if (this.#grantedTrierCount === 0) return false;
    this.#grantedTrierCount--;
    return true;
  }

  get #callerCount(): number {
    return this.#takers.size + this.#triers.size;
  }

  #wait(waiters: Waiters, signal: AbortSignal | undefined): Promise<void> {
    checkRoomToWait(this.#callerCount, this.#path);
    const woken = waiters.wait(signal);
    if (!this.#isServing) void this.#serve();
    return woken;
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    try {
      for (let reserved: Span | undefined; this.#callerCount > 0; ) {
        const waitMs = this.#handOut();
        if (this.#callerCount === 0) break;
        if (waitMs !== undefined) {
          await this.#pause(waitMs);
          continue;
        }
        if (reserved?.usedCount === 0) this.#marginMs = Math.min(2 * this.#marginMs + this.#pace.lateMs, MARGIN.msMax);
        reserved = await this.#reserve();
      }
    } catch (error) {
      this.#ledger.fail(error);
      this.#takers.wake();
      this.#triers.wake();
    }
    this.#isServing = false;
  }

  /** Returns how long until the span's next permit, or undefined if it has none. */
  #handOut(): number | undefined {
    if (this.#holding === undefined) return undefined;
    const { runtime } = this.#zk;
    const { span, reservedAt } = this.#holding;
    // The monotonic clock may stop while the machine sleeps.
    if (slowed(elapsedMs(runtime, reservedAt)) > span.lifeMs) return undefined;
    const nowMs = clockMs(runtime);
    this.#takers.wake(span.use(nowMs, this.#takers.size));
    const count = span.use(nowMs, this.#triers.size);
    this.#grantedTrierCount += count;
    this.#triers.wake(count);
    return span.waitMs(nowMs);
  }

  /** Resolves with the new span, or with undefined after a pause if it is too early for one. */
  async #reserve(): Promise<Span | undefined> {
    let plan = 0 as Holding | number;
    // The wait for a turn to write counts too, or a busy process would seem to have paused.
    if (this.#takers.size > 0) this.#waitingSinceMs ??= clockMs(this.#zk.runtime);
    try {
      await this.#node.change((node) => {
        plan = this.#plan(node);
        return typeof plan === "number" ? undefined : toJson({ tag: plan.tag, debtMs: plan.span.debtMs });
      }, this.closed);
    } catch (error) {
      if (error instanceof OutcomeUnknownError) return undefined;
      throw error;
    }
    if (typeof plan === "number") return void (await this.#pause(plan));
    if (this.#holding?.span.usedCount) this.#marginMs *= MARGIN.decay;
    this.#holding = plan;
    this.#waitingSinceMs = undefined;
    this.#ledger.lookAfter(plan.tag);
    return plan.span;
  }

  /** What to reserve, or how long to wait first. */
  #plan(node: NodeData | undefined): Holding | number {
    const zk = this.#zk;
    const { tag, freeAtMs } = this.#ledger.observe(node);
    const [reservedAt, nowMs, last] = [now(zk.runtime), clockMs(zk.runtime), this.#holding];
    this.#ledger.lookAfter(tag);
    // If the last reservation is this process's own, what it did not use is free again.
    const startMs = Math.max(nowMs, tag === last?.tag ? last.span.nextMs : freeAtMs);
    const neededCount = this.#takers.size + Math.min(this.#triers.size, usableCount(this.#pace, startMs, nowMs));
    if (neededCount === 0) return 0;
    this.#waitingSinceMs ??= nowMs;
    const leadMs = LEAD.ms + this.#marginMs + LEAD.shareOfWait * (nowMs - this.#waitingSinceMs);
    const earlyMs = startMs - this.#pace.earlyMs - nowMs - leadMs;
    if (earlyMs > 0) return earlyMs / (1 + LEAD.shareOfWait);
    const wantedCount = Math.max(neededCount, last?.span.expectedCount(this.#waitingSinceMs) ?? 0);
    const span = new Span(this.#pace, { nowMs, startMs, wantedCount, marginMs: this.#marginMs });
    return { span, tag: uniqueTag(zk, zk.session), reservedAt };
  }

  /** No permit is free now, so the triers get none. A new one ends the pause. */
  async #pause(waitMs: number): Promise<void> {
    this.#triers.wake();
    if (this.#takers.size === 0) return;
    const alarm = new Alarm(this.#zk.runtime);
    alarm.set(Math.min(Math.ceil(waitMs / slowed(1)), PAUSE_MS_MAX), () => this.#wakeUps.wake());
    await this.#wakeUps.wait(this.closed).finally(() => alarm.clear());
  }
}
