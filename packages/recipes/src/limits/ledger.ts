/** A limiter's node holds a `Debt` as JSON, or nothing. Its children are brief: receipts and turns. */
import { type NodeData, sleep } from "@pocketzoo/client";
import { ignore } from "@pocketzoo/utilities";
import type { FailureEvents } from "../background/background-recipe.ts";
import { WatchingRecipe } from "../background/watching-recipe.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { fromJson, toJson } from "../common/json.ts";
import { unlessMissing } from "../common/retry.ts";
import { InvalidValueError } from "../errors.ts";
import { clockMs } from "./span.ts";

/** A debt is stored again once it has run out, or has fallen by this much. */
const AGEING_MS = 2000;
const CHECK_MS = { min: 10, max: 500 };
/** It stays open for at least this long after a call. */
const IDLE_MS = 1000;

export interface Debt {
  /** Names the reservation. */
  readonly tag: string;
  readonly debtMs: number;
}

interface KnownDebt extends Debt {
  readonly version: number;
  /** No slot after this is reserved. */
  readonly freeAtMs: number;
}

/**
 * One process's view of a limiter's node. A reader cannot tell how old a debt is, so this reads each as it is written,
 * and stores what is left of it for processes that come later. It closes itself once it has neither callers nor a debt
 * to look after.
 */
export class Ledger extends WatchingRecipe<FailureEvents> {
  readonly closed: AbortSignal = this.stopping;
  readonly #path: string;
  readonly #hasCallers: () => boolean;
  #known: KnownDebt = { tag: "", debtMs: 0, version: 0, freeAtMs: 0 };
  #lastUse = { atMs: 0, tag: "" };

  constructor(zk: Coordinator, path: string, hasCallers: () => boolean) {
    super(zk);
    this.#path = path;
    this.#hasCallers = hasCallers;
    this.watch(path)
      .then(
        () => this.repeat(() => this.#age()),
        (error) => this.stop(error),
      )
      .catch(ignore);
  }

  /** Takes in a node that was just read. */
  observe(node: NodeData | undefined): KnownDebt {
    const { tag, debtMs } = this.#parse(node);
    const ownMs = clockMs(this.zk.runtime) + debtMs;
    const freeAtMs = tag === this.#known.tag ? Math.min(ownMs, this.#known.freeAtMs) : ownMs;
    this.#known = { tag, debtMs, version: node?.stat.version ?? 0, freeAtMs };
    return this.#known;
  }

  /** Keeps it open until the debt with this tag is paid or replaced. */
  lookAfter(tag: string): void {
    this.#lastUse = { atMs: clockMs(this.zk.runtime), tag };
  }

  fail(error: unknown): void {
    this.stop(error).catch(ignore);
  }

  protected override async reload(): Promise<void> {
    this.observe(await this.read((options) => this.zk.get(this.#path, options).catch(unlessMissing)));
  }

  async #age(): Promise<void> {
    const { zk } = this;
    const untilFreeMs = this.#known.freeAtMs - clockMs(zk.runtime);
    await sleep(zk.runtime, Math.min(Math.max(untilFreeMs, CHECK_MS.min), CHECK_MS.max), this.stopping);
    const { tag, debtMs, version, freeAtMs } = this.#known;
    const nowMs = clockMs(zk.runtime);
    const leftMs = Math.max(0, freeAtMs - nowMs);
    if (debtMs > 0 && (leftMs === 0 || debtMs - leftMs >= AGEING_MS)) {
      await zk.set(this.#path, toJson({ tag, debtMs: leftMs }), { version, signal: this.stopping }).catch(ignore);
    }
    const isNeeded = nowMs < this.#lastUse.atMs + IDLE_MS || (leftMs > 0 && tag === this.#lastUse.tag);
    if (!isNeeded && !this.#hasCallers()) await this.close();
  }

  #parse(node: NodeData | undefined): Debt {
    if (!node?.data.length) return { tag: "", debtMs: 0 };
    const { tag, debtMs } = (fromJson(node.data, this.#path) ?? {}) as Debt;
    if (typeof tag === "string" && debtMs >= 0) return { tag, debtMs };
    const message = `${JSON.stringify(this.#path)} does not hold a rate limiter's state. Give the limiter a path of its own.`;
    throw new InvalidValueError(message);
  }
}
