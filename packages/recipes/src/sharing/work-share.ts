import { checkOptions, Waiters, type WaitOptions } from "@pocketzoo/client";
import { InvalidOptionError, ignore, onAbort, typeOf } from "@pocketzoo/utilities";
import type { FailureEvents } from "../background/background-recipe.ts";
import { DrainingRecipe, type DrainOptions } from "../background/draining-recipe.ts";
import { cacheTree, type NodeCache } from "../caches/caches.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { eitherSignal } from "../common/signals.ts";
import { checkTask } from "../common/task.ts";
import { checkRoomToWait } from "../common/waiting-calls.ts";
import { acquire } from "../locks/acquire.ts";
import type { Task } from "../locks/reentry.ts";
import { type Group, type Instance, joinGroup } from "../services/directory.ts";
import { type Grant, NodeGrant } from "../wait-queue/grant.ts";
import type { QueueNode } from "../wait-queue/queue-node.ts";
import { MUTEX } from "../wait-queue/roles.ts";
import { partitionOf } from "./assignment.ts";
import { type KeyGrant, KeyTasks, notOwnerError, Tenure } from "./key-tasks.ts";
import { type MemberRecord, namesOf, type ShareLayout, schemeOf } from "./layout.ts";
import { ShareRoster } from "./roster.ts";
import { pinScheme } from "./scheme.ts";

export interface Assignment {
  readonly partition: string;
  /** Aborts when the partition must be handed on, or has been lost. */
  readonly signal: AbortSignal;
  /** Stays held until `work` has returned, unless it is lost. */
  readonly grant: Grant;
}

export interface KeyOwner<Value> extends Instance<Value> {
  /** Whether it is this member. */
  readonly isLocal: boolean;
}

export interface ShareSettings<Value> extends MemberRecord<Value>, DrainOptions {
  readonly layout: ShareLayout;
  readonly id: string | undefined;
  readonly work: ((assignment: Assignment) => unknown) | undefined;
}

/** A share that was given a list has no keys. */
type WithKeys<HasKeys extends boolean> = HasKeys extends true ? unknown : never;

/**
 * One member's share of some partitions. Each partition has a mutex, so members that disagree still never overlap.
 *
 * Invariant: it asks for a partition only while it has the scheme pinned, in the same session.
 */
export class WorkShare<Value = unknown, HasKeys extends boolean = boolean> extends DrainingRecipe<FailureEvents> {
  readonly #settings: ShareSettings<Value>;
  readonly #names: readonly string[];
  readonly #assigned = new Map<string, AbortController>();
  /** Those of the assigned partitions that have not been held yet. */
  readonly #awaited = new Set<string>();
  readonly #tenures = new Map<string, Tenure>();
  readonly #keyTasks: KeyTasks;
  readonly #changes = new Waiters();
  #workCount = 0;
  #pin: QueueNode | undefined;
  #group: Group<MemberRecord<Value> | null> | undefined;
  #mutexes: NodeCache | undefined;
  #roster: ShareRoster<Value> | undefined;

  private constructor(zk: Coordinator, settings: ShareSettings<Value>) {
    super(zk, settings.layout.root, settings);
    this.#settings = settings;
    this.#names = namesOf(settings.partitions);
    this.#keyTasks = new KeyTasks(this.path);
    onAbort(this.draining, () => {
      this.#rebalance();
      // Leaving first lets the others queue for the partitions.
      this.#group?.close().catch(ignore);
    });
  }

  static open<Value>(
    zk: Coordinator,
    settings: ShareSettings<Value>,
    signal: AbortSignal | undefined,
  ): Promise<WorkShare<Value>> {
    const share = new WorkShare(zk, settings);
    return share.startUp(signal, () => share.#join());
  }

  /** The partitions that this member holds now. */
  get partitions(): string[] {
    return [...this.#tenures].filter(([, { grant }]) => grant.held).map(([partition]) => partition);
  }

  /** Where to send a key's work, from a local cache. It waits while the key has no owner. */
  ownerOf(this: WithKeys<HasKeys>, key: string, options?: WaitOptions): Promise<KeyOwner<Value>>;
  async ownerOf(key: string, options?: WaitOptions): Promise<KeyOwner<Value>> {
    const { signal } = checkOptions(options);
    const partition = this.#partitionOf(key);
    for (;;) {
      this.draining.throwIfAborted();
      const owner = this.#roster?.ownerOf(partition);
      const isLocal = owner?.id === this.#group?.self.id;
      if (owner && (!isLocal || this.#tenures.get(partition)?.admitsTasks)) return { ...owner, isLocal };
      await this.#nextChange(signal);
    }
  }

  /**
   * Runs `task` after the key's earlier tasks, if this member owns the key. Otherwise rejects with `NotOwnerError`.
   *
   * It makes no write. It rejects with `LockLostError` if the partition's grant lapsed meanwhile. Once a hand-over
   * begins, new and queued calls are refused, and the partition moves when its running tasks have returned or its lease
   * has ended. A task that calls this for its own key waits for ever.
   */
  withKey<Result>(
    this: WithKeys<HasKeys>,
    key: string,
    task: Task<KeyGrant, Result>,
    options?: WaitOptions,
  ): Promise<Result>;
  async withKey<Result>(key: string, task: Task<KeyGrant, Result>, options?: WaitOptions): Promise<Result> {
    const { signal } = checkOptions(options);
    const partition = this.#partitionOf(key);
    checkTask(task);
    signal?.throwIfAborted();
    while (this.#isAboutToHold(partition)) await this.#nextChange(signal);
    const tenure = this.#tenures.get(partition);
    if (tenure === undefined) throw notOwnerError(this.path, key);
    return await this.#keyTasks.run(key, tenure, task, signal);
  }

  protected override get isRunningTask(): boolean {
    return this.#workCount > 0 || this.#keyTasks.isBusy;
  }

  protected override async cleanUp(): Promise<void> {
    const releases = [...this.#tenures.values()].map(({ grant }) => grant.release());
    await Promise.all([...releases, this.#pin?.release(), this.#group?.close(), this.#mutexes?.close()]);
  }

  async #join(): Promise<void> {
    const { zk, stopping: signal } = this;
    const { layout, partitions, value, id } = this.#settings;
    const report = (error: unknown): void => this.emitSafely("failure", error);
    try {
      await this.#pinScheme();
      this.#mutexes = (await cacheTree(zk, layout.partitions, { signal })).on("failure", report);
      this.#group = await joinGroup<MemberRecord<Value> | null>(
        zk,
        layout.members,
        { partitions, value },
        { id, signal },
      );
    } finally {
      // A step may succeed just before the abort, and be stored only after the clean-up.
      if (signal.aborted) this.cleanUp().catch(ignore);
    }
    this.#roster = new ShareRoster(
      this.#group.on("failure", report),
      this.#mutexes,
      schemeOf(partitions),
      (isReassigned) => (isReassigned ? this.#rebalance() : this.#changes.wake()),
    );
    this.#rebalance();
    void this.repeat(() => this.#renewPin(), this.draining);
  }

  async #pinScheme(): Promise<void> {
    this.#pin = await pinScheme(this.zk, this.#settings.layout, schemeOf(this.#settings.partitions), this.draining);
    onAbort(this.#pin.signal, () => this.#rebalance());
    this.#rebalance();
  }

  async #renewPin(): Promise<void> {
    while (!this.#pin?.signal.aborted) await this.#changes.wait(this.draining);
    await this.#pinScheme();
  }

  #nextChange(signal: AbortSignal | undefined): Promise<void> {
    checkRoomToWait(this.#changes.size, this.path);
    return this.#changes.wait(signal);
  }

  #partitionOf(key: string): string {
    if (typeof key !== "string") throw new InvalidOptionError(`The key must be a string, but it is ${typeOf(key)}.`);
    const { partitions } = this.#settings;
    if (typeof partitions === "number") return this.#names[partitionOf(key, partitions)] as string;
    throw new InvalidOptionError("Keys need partitions to be a number, but this share was given a list.");
  }

  /** It has asked for a partition that nobody else holds, as a member does that has just joined. */
  #isAboutToHold(partition: string): boolean {
    if (!this.#awaited.has(partition)) return false;
    const holderId = this.#roster?.holderOf(partition);
    return holderId === undefined || holderId === this.#group?.self.id;
  }

  #rebalance(): void {
    const isActive = !this.draining.aborted && this.#pin?.signal.aborted === false && this.#roster;
    for (const partition of this.#names) {
      const assigned = this.#assigned.get(partition);
      if (isActive && this.#roster?.assigneeOf(partition) === this.#group?.self.id) {
        if (!assigned) this.#takeOn(partition);
      } else if (assigned) {
        this.#assigned.delete(partition);
        this.#awaited.delete(partition);
        assigned.abort();
      }
    }
    this.#changes.wake();
  }

  #takeOn(partition: string): void {
    const assigned = new AbortController();
    this.#assigned.set(partition, assigned);
    this.#awaited.add(partition);
    this.track(this.repeat(() => this.#serve(partition, assigned.signal), assigned.signal));
  }

  async #serve(partition: string, assigned: AbortSignal): Promise<void> {
    const path = `${this.#settings.layout.partitions}/${partition}`;
    let grant: Grant;
    try {
      grant = new NodeGrant(await acquire(this.zk, path, MUTEX, { signal: assigned, data: this.#group?.self.id }));
    } finally {
      if (!assigned.aborted) this.#awaited.delete(partition);
      this.#changes.wake();
    }
    const failed = new AbortController();
    const { signal, detach } = eitherSignal(assigned, grant.signal, failed.signal);
    const tenure = new Tenure(grant, signal);
    this.#tenures.set(partition, tenure);
    try {
      if (!signal.aborted) await this.#work({ partition, signal, grant });
      await new Promise<void>((resolve) => onAbort(signal, resolve));
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      failed.abort();
      await tenure.drained();
      if (this.#tenures.get(partition) === tenure) this.#tenures.delete(partition);
      detach();
      await grant.release();
    }
  }

  async #work(assignment: Assignment): Promise<void> {
    this.#workCount++;
    try {
      await this.#settings.work?.(assignment);
    } finally {
      this.#workCount--;
    }
  }
}
