import { PeerClosedError, type PeerStatus, type Role } from "@pocketzoo/peer";
import type { PeerWaitOptions } from "@pocketzoo/replication/internals";
import { PEER_WAIT_RULES, type Watchable, waitFor } from "@pocketzoo/replication/internals";
import { flag, InvalidOptionError, ignore, validateOptions } from "@pocketzoo/utilities";

interface Member {
  readonly role: Role;
  status(): Promise<PeerStatus>;
  close(): Promise<void>;
}

/** One member's place in a group, which stays the same across its restarts. */
export interface Slot<Handle> {
  readonly id: number;
  /** A restart replaces it. */
  readonly handle: Handle;
  readonly watchable: Watchable<{ readonly role: Role }>;
  stop(): Promise<void>;
  restart(wipe: boolean): Promise<void>;
  /** Resolves once it has no link to these members. They stay cut off, across restarts, until the next call. */
  partitionFrom(ids: readonly number[]): Promise<void>;
}

/** The faults that peers and replicas have in common. Members are named by id, from 1. */
export abstract class TestGroup<Handle extends Member> implements AsyncDisposable {
  readonly #slots: readonly Slot<Handle>[];
  readonly #noun: string;
  #lastChange: Promise<unknown> = Promise.resolve();
  #closed: Promise<void> | undefined;

  /** @internal */
  protected constructor(slots: readonly Slot<Handle>[], noun: "peer" | "replica") {
    this.#slots = slots;
    this.#noun = noun;
  }

  /** Waits until one of them leads. */
  async leader(options: PeerWaitOptions = {}): Promise<Handle> {
    validateOptions(options, PEER_WAIT_RULES);
    for (;;) {
      await this.#lastChange;
      const watchables = this.#slots.map(({ watchable }) => watchable);
      await waitFor(watchables, ({ role }) => role === "leading", options);
      // A handle's role may be stale, so its status must confirm it.
      for (const handle of this.handles().filter(({ role }) => role === "leading")) {
        if ((await handle.status().catch(ignore))?.role === "leading") return handle;
      }
    }
  }

  /** Stops one, and keeps its data for `restart`. */
  stop(id: number): Promise<void> {
    return this.#enqueueChange(() => this.slotIn(this.#slots, id).stop());
  }

  /** Starts one again at its address, first stopping it if it runs. To wait until it serves, use the handle's `ready`. */
  restart(id: number, options: { readonly wipe?: boolean | undefined } = {}): Promise<Handle> {
    return this.#enqueueChange(async () => {
      validateOptions(options, { wipe: flag });
      const slot = this.slotIn(this.#slots, id);
      await slot.restart(options.wipe ?? false);
      return slot.handle;
    });
  }

  /** Cuts the links between groups, in place of any earlier partition. Those that are not named form one more group. */
  partition(...groups: readonly (number | readonly number[])[]): Promise<void> {
    return this.#enqueueChange(async () => {
      const groupOf = new Map<number, number>();
      for (const [index, group] of groups.entries()) {
        for (const { id } of [group].flat().map((each) => this.slotIn(this.#slots, each))) {
          if (groupOf.has(id))
            throw new InvalidOptionError(`The partition names ${this.#noun} ${id} twice. Put it in one group.`);
          groupOf.set(id, index);
        }
      }
      const ids = this.#slots.map(({ id }) => id);
      await Promise.all(
        this.#slots.map((slot) => slot.partitionFrom(ids.filter((id) => groupOf.get(id) !== groupOf.get(slot.id)))),
      );
    });
  }

  heal(): Promise<void> {
    return this.partition();
  }

  /** Closes every member, and whatever else was opened for the test. */
  close(): Promise<void> {
    this.#closed ??= this.#lastChange.then(() => this.shutDown());
    return this.#closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Called once, after the last change. */
  protected abstract shutDown(): Promise<void>;

  /** @internal */
  protected get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  /** @internal */
  protected handles(): Handle[] {
    return this.#slots.map(({ handle }) => handle);
  }

  /** @internal */
  protected slotIn<Each extends Slot<Handle>>(slots: readonly Each[], id: number): Each {
    const slot = slots.find((each) => each.id === id);
    if (slot) return slot;
    throw new InvalidOptionError(`There is no ${this.#noun} ${String(id)}. The ids go from 1 to ${slots.length}.`);
  }

  /** @internal */
  protected checkOpen(): void {
    if (this.#closed) throw new PeerClosedError("The test ensemble is closed. Start a new one.");
  }

  /** Changes happen one at a time, in the order that they were asked for, and none after `close`. */
  async #enqueueChange<Result>(change: () => Promise<Result>): Promise<Result> {
    this.checkOpen();
    const result = this.#lastChange.then(change);
    this.#lastChange = result.catch(ignore);
    return result;
  }
}
