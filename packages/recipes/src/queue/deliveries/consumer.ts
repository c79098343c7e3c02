import { checkOptions, Waiters, type WaitOptions } from "@pocketzoo/client";
import { abortable, ignore, onAbort } from "@pocketzoo/utilities";
import { BackgroundRecipe, type FailureEvents } from "../../background/background-recipe.ts";
import type { Coordinator } from "../../common/coordinator.ts";
import { eitherSignal } from "../../common/signals.ts";
import { layoutOf } from "../layout.ts";
import { QueueView } from "../view/queue-view.ts";
import type { Claim } from "./claim.ts";
import { Claimer, type PickedItem } from "./claimer.ts";
import { Delivery } from "./delivery.ts";

/** What `take` gives is a grant with a node and a token of its own. */
const RUN_LENGTH_MAX = 1;

/** Takes items from a queue: lowest priority number first, and in order of arrival within a priority. */
export class Consumer extends BackgroundRecipe<FailureEvents> {
  readonly #view: QueueView;
  readonly #claimer: Claimer;
  readonly #takers = new Waiters();

  private constructor(zk: Coordinator, path: string) {
    super(zk);
    const view = new QueueView(zk, layoutOf(path), () => this.#takers.wake(view.backlog.availableCount));
    this.#view = view.on("failure", (error) => this.emitSafely("failure", error));
    this.#claimer = new Claimer(zk, view, this.stopping, RUN_LENGTH_MAX);
    onAbort(view.closed, () => this.stop(view.closed.reason).catch(ignore));
  }

  static async open(zk: Coordinator, path: string, options?: WaitOptions): Promise<Consumer> {
    const { signal } = checkOptions(options);
    const consumer = new Consumer(zk, path);
    return consumer.startUp(signal, () => consumer.#view.load());
  }

  /** How many items this consumer knows of: waiting, delayed or running. */
  get size(): number {
    return this.#view.backlog.size;
  }

  /** Waits for an item and claims it. */
  async take(options?: WaitOptions): Promise<Delivery> {
    const { signal, detach } = eitherSignal(checkOptions(options).signal, this.stopping);
    try {
      for (;;) {
        const picked = this.#claimer.next();
        const claim = await (picked ? this.#claim(picked, signal) : this.#takers.wait(signal));
        if (claim) return new Delivery(claim);
      }
    } finally {
      detach();
    }
  }

  protected override cleanUp(): Promise<void> {
    return this.#view.close();
  }

  async #claim(picked: PickedItem, signal: AbortSignal): Promise<Claim | undefined> {
    let claiming: Promise<Claim | undefined> | undefined;
    try {
      const item = await abortable(this.#claimer.read(picked, signal), signal);
      claiming = item && this.#claimer.claim(picked, item);
      return claiming && (await abortable(claiming, signal));
    } catch (error) {
      // The claim goes on until the consumer closes.
      if (claiming) claiming.then((claim) => claim?.release()).catch(ignore);
      this.#view.offer(picked.entry.name);
      throw error;
    }
  }
}

/**
 * Resolves once the consumer knows the queue's items. Closing it leaves deliveries in hand as they are.
 *
 * It can share a queue with `processQueue`. Its deliveries count as attempts, but it never delays an item or makes it
 * dead: one that is released or lost returns to its place.
 */
export function consume(zk: Coordinator, path: string, options?: WaitOptions): Promise<Consumer> {
  return Consumer.open(zk, path, options);
}
