import { Alarm, sleep } from "@pocketzoo/client";
import { ignore, onAbort } from "@pocketzoo/utilities";
import type { FailureEvents } from "../../background/background-recipe.ts";
import { DrainingRecipe, type DrainOptions } from "../../background/draining-recipe.ts";
import type { Coordinator } from "../../common/coordinator.ts";
import { isTransient } from "../../common/retry.ts";
import { isAbortOf } from "../../common/signals.ts";
import { LockLostError, OutcomeUnknownError, TaskInterruptedError, TaskTimeoutError } from "../../errors.ts";
import { type ItemName, layoutOf } from "../layout.ts";
import { QueueView } from "../view/queue-view.ts";
import { type Claim, type Item, nextAttempt } from "./claim.ts";
import { Claimer, type PickedItem } from "./claimer.ts";
import { Delivery } from "./delivery.ts";
import { acknowledge, fail, giveUp, type RetryPolicy } from "./outcomes.ts";

/** A longer run of claims costs less for each item, and more when it is lost. */
const RUN_LENGTH_MAX = 64;
/** After a read or a claim is refused, its slot rests, and its item rests for longer so that others get a turn. */
const REST_MS = { slot: 1000, item: 4000 };
/** How long an item that is to run alone waits for other tasks to return, and how often it looks. */
const SOLITUDE_MS = { wait: 10_000, poll: 20 };
/** After this an interrupted item's task no longer keeps others from starting, since it may never return. */
const RETRY_TURN_MS_MAX = 60_000;

export interface WorkerSettings extends RetryPolicy, DrainOptions {
  readonly task: (delivery: Delivery) => unknown;
  readonly concurrency: number;
  readonly timeoutMs: number;
}

/** One item's use of one unit of the concurrency, from its read until its task has returned. */
interface Slot {
  readonly picked: PickedItem;
  claim: Claim | undefined;
}

/**
 * Runs a task for a queue's items. It claims an item only for a free slot, and a slot is free as soon as its task has
 * returned, so an acknowledgement and the next claim commit together.
 *
 * An interrupted item may be what killed its last process. So only one runs at a time, and on its last attempt alone.
 */
export class QueueWorker extends DrainingRecipe<FailureEvents> {
  readonly #settings: WorkerSettings;
  readonly #view: QueueView;
  readonly #claimer: Claimer;
  readonly #slots = new Set<Slot>();
  /** Interrupted items that wait for `#retrying` to end, by name. */
  readonly #interrupted = new Map<string, ItemName>();
  #retrying: { readonly slot: Slot; isAlone: boolean } | undefined;
  readonly #retryLimit: Alarm;
  #runningCount = 0;
  #isStarted = false;

  private constructor(zk: Coordinator, path: string, settings: WorkerSettings) {
    super(zk, path, settings);
    const view = new QueueView(zk, layoutOf(path), () => this.#fillSlots());
    this.#settings = settings;
    this.#retryLimit = new Alarm(zk.runtime);
    this.#view = view.on("failure", (error) => this.emitSafely("failure", error));
    this.#claimer = new Claimer(zk, view, this.draining, RUN_LENGTH_MAX);
    onAbort(view.closed, () => this.stop(view.closed.reason).catch(ignore));
  }

  static async open(
    zk: Coordinator,
    path: string,
    settings: WorkerSettings,
    signal: AbortSignal | undefined,
  ): Promise<QueueWorker> {
    const worker = new QueueWorker(zk, path, settings);
    await worker.startUp(signal, () => worker.#view.load());
    worker.#isStarted = true;
    worker.#fillSlots();
    return worker;
  }

  protected override get isRunningTask(): boolean {
    return this.#runningCount > 0;
  }

  protected override async cleanUp(): Promise<void> {
    this.#retryLimit.clear();
    await Promise.all([this.#view.close(), ...[...this.#slots].map(({ claim }) => claim?.release())]);
  }

  #fillSlots(): void {
    if (!this.#isStarted || this.draining.aborted || this.#retrying?.isAlone) return;
    while (this.#slots.size < this.#settings.concurrency) {
      const [interrupted] = this.#retrying ? [] : this.#interrupted.values();
      const picked = interrupted ? this.#claimer.alone(interrupted) : this.#claimer.next();
      if (picked === undefined) return;
      const slot = { picked, claim: undefined };
      this.#interrupted.delete(picked.entry.name);
      if (interrupted) this.#retrying = { slot, isAlone: false };
      this.#slots.add(slot);
      this.track(this.#occupy(slot));
    }
  }

  async #occupy(slot: Slot): Promise<void> {
    try {
      await this.#process(slot);
    } catch (error) {
      if (!this.draining.aborted) await this.#rest(slot.picked.entry, error);
    }
    this.#slots.delete(slot);
    this.#endRetry(slot);
    await slot.claim?.release().catch(ignore);
  }

  async #process(slot: Slot): Promise<void> {
    const item = await this.#claimer.read(slot.picked, this.draining);
    if (item === undefined) return;
    const isInterrupted = item.version > 0;
    if (isInterrupted && !(await this.#mayRetry(slot, item))) return;
    const claim = await this.#claimer.claim(slot.picked, item);
    slot.claim = claim;
    if (claim === undefined || this.draining.aborted || !claim.isHeld) return;
    if (!isInterrupted || nextAttempt(item) <= this.#settings.attemptsMax) return this.#run(slot, claim);
    const error = new TaskInterruptedError(
      `The last attempt at item ${claim.id} was interrupted: its process died, its session ended or it was released.`,
    );
    await giveUp(claim, error).then(() => this.emitSafely("failure", error), unlessLost);
  }

  /** Resolves with false if the item must wait for another interrupted one. */
  async #mayRetry(slot: Slot, item: Item): Promise<boolean> {
    this.#retrying ??= { slot, isAlone: false };
    if (this.#retrying.slot !== slot) {
      this.#interrupted.set(item.entry.name, item.entry);
      return false;
    }
    if (nextAttempt(item) !== this.#settings.attemptsMax) return true;
    this.#retrying.isAlone = true;
    for (let waitedMs = 0; this.#slots.size > 1 && waitedMs < SOLITUDE_MS.wait; waitedMs += SOLITUDE_MS.poll) {
      await sleep(this.zk.runtime, SOLITUDE_MS.poll, this.draining);
    }
    return true;
  }

  #endRetry(slot: Slot): void {
    if (this.#retrying?.slot === slot) {
      this.#retrying = undefined;
      this.#retryLimit.clear();
    }
    this.#fillSlots();
  }

  /** Resolves when the task has returned. The commit that follows is awaited through the claim's release. */
  async #run(slot: Slot, claim: Claim): Promise<void> {
    const { task, attemptsMax, backoffMs, timeoutMs } = this.#settings;
    const report = (error: unknown): void => this.emitSafely("failure", error);
    const reportRefusal = (ending: Promise<void>) => void ending.catch(unlessLost).catch(report);
    const timeOut = (): void => {
      const error = new TaskTimeoutError(`The task for item ${claim.id} has run past timeoutMs, ${timeoutMs} ms.`);
      reportRefusal(fail(claim, error, this.#settings, error));
      report(error);
      this.#endRetry(slot);
    };
    const delivery = new Delivery(claim, { attemptsMax, backoffMs, timeoutMs, timeOut });
    if (this.#retrying?.slot === slot) this.#retryLimit.set(RETRY_TURN_MS_MAX, () => this.#endRetry(slot));
    this.#runningCount++;
    try {
      await task(delivery);
      if (delivery.held) reportRefusal(acknowledge(claim, [], this.#settings));
    } catch (error) {
      if (delivery.held) reportRefusal(fail(claim, error, this.#settings));
      // A loss that overtakes an ack shows only in the group's signal.
      if (!isAbortOf(delivery.signal, error) && !isAbortOf(claim.group.node.signal, error)) report(error);
    } finally {
      this.#runningCount--;
    }
  }

  async #rest({ name }: ItemName, error: unknown): Promise<void> {
    const { runtime } = this.zk;
    this.emitSafely("failure", error);
    sleep(runtime, REST_MS.item, this.draining).then(() => this.#view.offer(name), ignore);
    await sleep(runtime, REST_MS.slot, this.draining).catch(ignore);
  }
}

/** For `catch`. The claim was then lost, and the item is delivered again. */
function unlessLost(error: unknown): void {
  if (!(isTransient(error) || error instanceof OutcomeUnknownError || error instanceof LockLostError)) throw error;
}
