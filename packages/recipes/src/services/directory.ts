import { baseName, checkOptions, type NodeData, type WaitOptions } from "@pocketzoo/client";
import { SubtreeCache } from "../caches/subtree-cache.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { fromJson } from "../common/json.ts";
import { type RegisterOptions, Registration } from "./registration.ts";

export interface Instance<Value> {
  readonly id: string;
  readonly value: Value;
}

/**
 * The live list of what is registered under a path. While disconnected it keeps the last list it knew. Children that
 * hold no JSON are left out.
 */
export class ServiceDirectory<Value = unknown> extends SubtreeCache<Instance<Value>> {
  #sorted: readonly Instance<Value>[] | undefined;
  #turn: number;

  protected constructor(zk: Coordinator, path: string) {
    super(zk, path, "children");
    // Clients that start together must not all pick the same instance first.
    this.#turn = Math.floor(zk.runtime.random() * 2 ** 30);
  }

  static async open<Value>(zk: Coordinator, path: string, options?: WaitOptions): Promise<ServiceDirectory<Value>> {
    const { signal } = checkOptions(options);
    const directory = new ServiceDirectory<Value>(zk, path);
    return directory.startUp(signal, () => directory.load());
  }

  /** In the order of their ids. */
  get instances(): readonly Instance<Value>[] {
    this.#sorted ??= [...this.items.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    return this.#sorted;
  }

  /** Each instance in turn; undefined if there is none. */
  next(): Instance<Value> | undefined {
    return this.instances[this.#turn++ % this.instances.length];
  }

  random(): Instance<Value> | undefined {
    return this.instances[Math.floor(this.zk.runtime.random() * this.instances.length)];
  }

  /** A child that holds no JSON is not an instance. */
  protected override toItem(path: string, { data }: NodeData): Instance<Value> | undefined {
    try {
      return { id: baseName(path), value: fromJson(data, path) as Value };
    } catch {
      return undefined;
    }
  }

  protected override itemsChanged(): void {
    this.#sorted = undefined;
  }
}

/** A directory that the caller is listed in. Closing it leaves the group. */
export class Group<Value = unknown> extends ServiceDirectory<Value> {
  readonly self: Registration<Value>;

  private constructor(zk: Coordinator, path: string, self: Registration<Value>) {
    super(zk, path);
    this.self = self.on("failure", (error) => this.emitSafely("failure", error));
  }

  static async join<Value>(
    zk: Coordinator,
    path: string,
    value: Value,
    options?: RegisterOptions,
  ): Promise<Group<Value>> {
    const group = new Group(zk, path, await Registration.open(zk, path, value, options));
    return group.startUp(options?.signal, () => group.load());
  }

  protected override cleanUp(): Promise<void> {
    return this.self.close();
  }
}

/** Resolves once the list is loaded. The path need not exist. */
export function discover<Value = unknown>(
  zk: Coordinator,
  path: string,
  options?: WaitOptions,
): Promise<ServiceDirectory<Value>> {
  return ServiceDirectory.open(zk, path, options);
}

/** `register` and `discover` in one. */
export function joinGroup<Value>(
  zk: Coordinator,
  path: string,
  value: Value,
  options?: RegisterOptions,
): Promise<Group<Value>> {
  return Group.join(zk, path, value, options);
}
