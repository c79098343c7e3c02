import { BadVersionError, NodeExistsError, NoNodeError, parentPath } from "@pocketzoo/client";
import { batching } from "../../common/batching.ts";
import type { Coordinator } from "../../common/coordinator.ts";
import { backOff, retry, unlessMissing } from "../../common/retry.ts";
import type { ItemName } from "../layout.ts";
import type { QueueView } from "../view/queue-view.ts";
import { Spread } from "../view/spread.ts";
import type { Claim, Item } from "./claim.ts";
import { makeClaims } from "./make-claims.ts";

/** Losing goes on where there are too few items of one priority to spread over. */
const LOSSES_BEFORE_PAUSE = 3;

/** Neighbouring items that were picked in one turn. They are claimed in one commit, so they are won or lost together. */
interface Run {
  readonly key: string;
  /** Where it starts among the available items. */
  readonly index: number;
  length: number;
  /** Set at its first loss. Resolves when the pause for that is over. */
  loss?: Promise<void>;
}

/** An item that this consumer is to try. */
export interface PickedItem {
  readonly entry: ItemName;
  readonly run: Run;
}

/** Picks, reads and claims items, in competition with other consumers. Any number of each may be under way. */
export class Claimer {
  readonly #zk: Coordinator;
  readonly #view: QueueView;
  readonly #signal: AbortSignal;
  readonly #runLengthMax: number;
  readonly #spread = new Spread();
  readonly #claimTogether = batching<[Run, Item], Claim | undefined>((_, members) => this.#claimAll(members));
  /** The run that this turn's next pick joins. */
  #run: Run | undefined;
  #lastRunLength = 1;
  #runCount = 0;

  /** Once `signal` aborts, the claims under way are handed back. */
  constructor(zk: Coordinator, view: QueueView, signal: AbortSignal, runLengthMax: number) {
    this.#zk = zk;
    this.#view = view;
    this.#signal = signal;
    this.#runLengthMax = runLengthMax;
  }

  /** The item to try next. If its read or claim rejects, offer it back to the view. */
  next(): PickedItem | undefined {
    const { backlog } = this.#view;
    if (backlog.availableCount === 0) return void this.#spread.reset();
    let run = this.#run;
    let entry = run && run.length < this.#runLengthMax ? backlog.next(run.index) : undefined;
    if (!run || !entry) {
      run = this.#startRun();
      entry = backlog.next(run.index) as ItemName;
    }
    this.#lastRunLength = ++run.length;
    return { entry, run };
  }

  /** For trying an item that was picked before. */
  alone(entry: ItemName): PickedItem {
    return { entry, run: { key: `${this.#runCount++}`, index: 0, length: 1 } };
  }

  /** Resolves with undefined if the item has gone, or is claimed. */
  async read({ entry, run }: PickedItem, signal: AbortSignal): Promise<Item | undefined> {
    const path = `${this.#view.layout.items}/${entry.name}`;
    const node = await retry(this.#zk, signal, () => this.#zk.get(path, { signal }).catch(unlessMissing));
    if (node && this.#view.backlog.isUnclaimed(entry.name))
      return { entry, data: node.data, version: node.stat.version };
    await this.#lose(run);
  }

  /** Resolves with undefined if another consumer was first, for this item or for another of its run. */
  claim({ run }: PickedItem, item: Item): Promise<Claim | undefined> {
    const zk = this.#zk;
    return this.#claimTogether({ zk, session: zk.session, path: run.key }, [run, item], item.data.length);
  }

  /** Runs start at multiples of their likely length, so that two seldom overlap in part and the first item gets its turn. */
  #startRun(): Run {
    const { runtime } = this.#zk;
    const choiceCount = Math.floor(this.#view.backlog.countBest(this.#spread.width) / this.#lastRunLength);
    const index = Math.floor(runtime.random() * choiceCount) * this.#lastRunLength;
    if (!this.#run) runtime.defer(() => this.#endTurn());
    this.#run = { key: `${this.#runCount++}`, index, length: 0 };
    return this.#run;
  }

  #endTurn(): void {
    this.#run = undefined;
  }

  async #claimAll(members: readonly [Run, Item][]): Promise<(Claim | undefined)[]> {
    const [[run]] = members as [[Run, Item]];
    const items = members.map(([, item]) => item);
    const { backlog, layout } = this.#view;
    const { rivalClaimCount } = backlog;
    try {
      const claims = await makeClaims(this.#zk, layout, items, this.#signal);
      this.#spread.won(backlog.rivalClaimCount > rivalClaimCount);
      return claims;
    } catch (error) {
      const hasGone = error instanceof NoNodeError && parentPath(error.path ?? "/") === layout.items;
      const isTaken = hasGone || error instanceof NodeExistsError;
      if (!isTaken && !(error instanceof BadVersionError)) throw error;
      const loss = this.#lose(run);
      // The view hears of the end of a claim, but not of a new version.
      const others = items.filter(({ entry }) => !(isTaken && error.path?.endsWith(`/${entry.name}`)));
      this.#view.offer(...others.map(({ entry }) => entry.name));
      await loss;
      return [];
    }
  }

  #lose(run: Run): Promise<void> {
    if (run.loss) return run.loss;
    this.#spread.lost(run.length);
    const excess = this.#spread.lossCount - LOSSES_BEFORE_PAUSE;
    run.loss = excess > 0 ? backOff(this.#zk, excess, this.#signal) : Promise.resolve();
    return run.loss;
  }
}
