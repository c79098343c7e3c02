import { setImmediate as settlePromises } from "node:timers/promises";
import type { Runtime } from "@pocketzoo/client";
import { Random } from "../history/random.ts";

export const WALL_ORIGIN_MS = 1_800_000_000_000;
const TRACE_LINES_MAX = 400;

interface Event {
  atMs: number;
  order: number;
  task: () => void;
}

const precedes = (a: Event, b: Event) => a.atMs < b.atMs || (a.atMs === b.atMs && a.order < b.order);

/** Virtual time, and the one source of chance. */
export class World {
  readonly random: Random;
  nowMs = 0;
  /** The latest lines, to show when a run fails. */
  readonly trace: string[] = [];
  /** Set by a task that may have resolved promises. They run before the next event, as they would in Node. */
  hasPromises = true;
  #failure: unknown;
  readonly #heap: Event[] = [];
  #order = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  /** How many events were ever scheduled. Two runs of one seed agree on it. */
  get eventCount() {
    return this.#order;
  }

  note(line: string) {
    if (this.trace.push(`${this.nowMs.toFixed(1).padStart(9)} ms  ${line}`) > TRACE_LINES_MAX) this.trace.shift();
  }

  /** Ends the run if this promise rejects. */
  watch<Value>(promise: Promise<Value>) {
    const state: { isDone: boolean; value?: Value } = { isDone: false };
    promise.then(
      (value) => Object.assign(state, { isDone: true, value }),
      (error) => {
        this.#failure ??= error;
      },
    );
    this.hasPromises = true;
    return state;
  }

  after(delayMs: number, task: () => void) {
    const heap = this.#heap;
    const event = { atMs: this.nowMs + delayMs, order: this.#order++, task };
    let at = heap.length;
    for (; at > 0 && precedes(event, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = event;
  }

  /** Runs for `limitMs`, or until `isDone`. Returns whether that came true. */
  async run(limitMs: number, isDone = () => false) {
    const endMs = this.nowMs + limitMs;
    for (;;) {
      if (this.hasPromises) {
        this.hasPromises = false;
        await settlePromises();
      }
      if (this.#failure) throw this.#failure;
      if (isDone()) return true;
      if (!(this.#heap[0]?.atMs <= endMs)) break;
      const event = this.#pop();
      this.nowMs = event.atMs;
      event.task();
    }
    this.nowMs = endMs;
    return false;
  }

  #pop() {
    const heap = this.#heap;
    const first = heap[0];
    const last = heap.pop();
    if (heap.length === 0) return first;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], last)) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = last;
    return first;
  }
}

/** One life of one process: it has clocks of its own, and can be frozen or killed. */
export class Process implements Runtime {
  readonly world: World;
  /** The machine, which is what partitions separate. */
  readonly host: string;
  isAlive = true;
  wallOffsetMs = 0;
  readonly #usesPromises: boolean;
  readonly #clockRate: number;
  /** Tasks that fell due during a freeze. */
  #backlog: (() => void)[] | undefined;
  #isFrozen = false;

  constructor(world: World, host: string, usesPromises: boolean) {
    this.world = world;
    this.host = host;
    this.#usesPromises = usesPromises;
    this.#clockRate = 0.98 + 0.04 * world.random.next();
  }

  get isFrozen() {
    return this.#isFrozen;
  }

  monotonicMs() {
    return this.world.nowMs * this.#clockRate;
  }

  wallMs() {
    return WALL_ORIGIN_MS + Math.floor(this.monotonicMs()) + this.wallOffsetMs;
  }

  get process() {
    return { host: "simulated", pid: 1 };
  }

  random() {
    return this.world.random.next();
  }

  defer(task: () => void) {
    this.world.after(0, () => this.run(task));
  }

  runInSlices(step: () => boolean) {
    while (step());
  }

  setTimer(delayMs: number, task: () => void) {
    let isCancelled = false;
    const unlessCancelled = () => isCancelled || task();
    this.world.after(Math.max(delayMs, 1) / this.#clockRate, () => isCancelled || this.run(unlessCancelled));
    return () => {
      isCancelled = true;
    };
  }

  run(task: () => void) {
    if (this.#backlog) this.#backlog.push(task);
    else this.#execute(task);
  }

  freeze() {
    this.#isFrozen = true;
    this.#backlog ??= [];
  }

  thaw() {
    if (!this.#isFrozen) return;
    this.#isFrozen = false;
    const next = () => {
      if (this.#isFrozen || !this.#backlog) return;
      const task = this.#backlog.shift();
      if (task) this.#execute(task);
      else this.#backlog = undefined;
      this.world.after(0, next);
    };
    this.world.after(0, next);
  }

  #execute(task: () => void) {
    if (!this.isAlive) return;
    this.world.hasPromises ||= this.#usesPromises;
    task();
  }
}
