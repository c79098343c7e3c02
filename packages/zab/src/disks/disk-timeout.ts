/** One write can take several syncs. */
const MARGIN = 8;
const GROWTH_MAX = 4;

/**
 * Decides when a disk counts as stalled. One that proves slow rather than hung gets more time, so that peers whose disks
 * are all slow still finish an election. That allowance shrinks again while the disk keeps up.
 */
export class DiskTimeout {
  readonly #ticksMin: number;
  #limitTicks: number;
  #silentTicks = 0;

  constructor(ticksMin: number) {
    this.#ticksMin = ticksMin;
    this.#limitTicks = ticksMin;
  }

  get isStalled(): boolean {
    return this.#silentTicks > this.#limitTicks;
  }

  tick(isWriting: boolean): void {
    if (this.#silentTicks === 0 && this.#limitTicks > this.#ticksMin) this.#limitTicks--;
    if (isWriting) this.#silentTicks++;
  }

  answered(): void {
    const wanted = Math.min(MARGIN * (this.#silentTicks - 1), GROWTH_MAX * this.#limitTicks);
    this.#limitTicks = Math.max(this.#limitTicks, wanted);
    this.#silentTicks = 0;
  }
}
