import { type Client, NodeExistsError, sleep } from "@pocketzoo/client";
import { demand } from "../../../history/check.ts";
import { untilAnswered } from "../../../history/workload.ts";
import type { Cluster } from "../../cluster.ts";
import type { Process } from "../../world.ts";

const CONVERGENCE_MS = 8000;
const POLL_MS = 50;

/** Stands for the result of a wait that the application gave up. */
export const GAVE_UP = new Error("The application gave up.");

/** One recipe's use by all applications, and how it is judged. */
export interface Activity {
  drive(application: Application): Promise<unknown>;
  /** Called once every driver has ended, with whatever they kept still open. */
  verify?(application: Application): Promise<void>;
}

/** What the applications and activities of one seed share. */
export class Stage {
  readonly cluster: Cluster;
  readonly counts: Record<string, number> = {};
  /** Recipes that run in the background, and have not been closed yet. */
  readonly open = new Set<{ close(): Promise<void> }>();
  isRunning = true;

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  get random() {
    return this.cluster.world.random;
  }

  /** Any peer's will do once all have caught up. */
  get tree() {
    return this.cluster.machines[0].logic.tree;
  }

  count(name: string) {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  /** No fault of the simulator's is an excuse for a `failure` event, other than those with the `expected` codes. */
  keep(recipe, ...expected: string[]) {
    this.open.add(recipe);
    return recipe.on("failure", (error) => {
      if (expected.includes(error.code)) this.count(error.code);
      else this.cluster.world.watch(Promise.reject(error));
    });
  }

  close(recipe) {
    this.open.delete(recipe);
    return recipe.close();
  }
}

/** A client's user. It waits on its own process's timers, so it freezes with that. */
export class Application {
  readonly zk: Client;
  readonly name: string;
  readonly #stage: Stage;
  readonly #process: Process;
  readonly #resetChance: number;

  constructor(stage: Stage, zk: Client) {
    this.zk = zk;
    this.#stage = stage;
    this.#process = zk.runtime as Process;
    this.name = `app${stage.cluster.applications.indexOf(this.#process) + 1}`;
    this.#resetChance = stage.random.pick([0, 0.02, 0.15]);
  }

  ensure(path: string) {
    return untilAnswered(this.zk, () => this.zk.create(path)).catch((error) => {
      if (!(error instanceof NodeExistsError)) throw error;
    });
  }

  pause(minMs: number, maxMs: number) {
    return sleep(this.#process, this.#stage.random.scale(minMs, maxMs));
  }

  async repeat(step: () => Promise<unknown>) {
    while (this.#stage.isRunning) {
      await step();
      await this.pause(20, 900);
    }
  }

  /** Sometimes breaks the connection in a moment, which is when a request or its reply is under way. */
  temptFate() {
    const { random, cluster } = this.#stage;
    if (!this.#stage.isRunning || !random.chance(this.#resetChance)) return;
    cluster.world.after(random.scale(0.05, 40), () => {
      for (const wire of cluster.network.wiresOf(this.#process)) wire.reset();
    });
  }

  /** Freezes for long enough that the session may expire. */
  hang() {
    this.#process.freeze();
    const durationMs = this.#stage.random.scale(0.7, 2) * this.zk.session.timeoutMs;
    this.#stage.cluster.world.after(durationMs, () => this.#process.thaw());
  }

  /** Runs a call that may be cancelled beforehand, in mid-request or after a long wait. */
  async attempt<Result>(call: (options: { signal: AbortSignal }) => Promise<Result>, limitChance = 0.5) {
    const { random } = this.#stage;
    const limit = new AbortController();
    const giveUp = () => limit.abort(GAVE_UP);
    const isLimited = random.chance(limitChance);
    if (isLimited && random.chance(0.05)) giveUp();
    if (isLimited) this.#process.setTimer(random.scale(1, 1500), giveUp);
    this.temptFate();
    try {
      return await call(limit);
    } catch (error) {
      if (error !== GAVE_UP) throw error;
      this.#stage.count("cancellations");
      return GAVE_UP;
    }
  }

  /** Repeats a call until it is not cancelled. */
  async insist<Result>(call: (options: { signal: AbortSignal }) => Promise<Result>): Promise<Result> {
    for (;;) {
      const result = await this.attempt(call, 0.3);
      if (result !== GAVE_UP) return result as Result;
    }
  }

  /** Demands that the two sides that `compare` returns become equal as JSON. */
  async converge(promise: string, compare: () => [found: unknown, expected: unknown]) {
    for (let waitedMs = 0; ; waitedMs += POLL_MS) {
      const [found, expected] = compare().map((side) => JSON.stringify(side));
      if (found === expected) return;
      demand(waitedMs < CONVERGENCE_MS, promise, found, expected);
      await sleep(this.#process, POLL_MS);
    }
  }
}
