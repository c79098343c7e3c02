import {
  BadVersionError,
  type ChangeBatch,
  checkOptions,
  checkPath,
  type NodeData,
  NoNodeError,
  sleep,
  type WaitOptions,
} from "@pocketzoo/client";
import { abortable, abortSignal, anything, ignore, integer, type Rules, validateOptions } from "@pocketzoo/utilities";
import type { FailureEvents } from "../background/background-recipe.ts";
import { FollowingRecipe } from "../background/following-recipe.ts";
import { AtomicNode } from "../common/atomic-node.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { fromJson, toJson } from "../common/json.ts";
import { checkTask } from "../common/task.ts";
import { applyEdit, checkEdit } from "./edit.ts";
import { copyOf, frozenCopyOf } from "./plain-values.ts";
import { checkSchema, type StandardSchema, validate } from "./schema.ts";

/** `signal` limits the wait for the first value. */
export interface ConfigOptions<Value, Input> extends WaitOptions {
  /** Checks every value, and may fill in or convert fields. */
  readonly schema?: StandardSchema<Input, Value> | undefined;
  /** Stands in while the node is missing or empty. It is not stored. */
  readonly fallback?: Input | undefined;
  /** The least time between two changes from elsewhere. Of those made meanwhile, only the latest is delivered. */
  readonly coolDownMs?: number | undefined;
}

type SetOptions = WaitOptions & { readonly version?: number | undefined };

const CONFIG_RULES: Rules<ConfigOptions<unknown, unknown>> = {
  schema: anything,
  fallback: anything,
  coolDownMs: integer(0),
  signal: abortSignal,
};
const SET_RULES: Rules<SetOptions> = { version: integer(-(2 ** 31)), signal: abortSignal };

export interface ConfigEvents<Value> extends FailureEvents {
  /** Gives the new value and the previous one. */
  changed: [value: Value, previous: Value];
  /** What is stored cannot be used, so `value` stays as it was. */
  invalid: [error: unknown];
}

/** A JSON value in a node, kept current and valid. */
export class LiveConfig<Value, Input = Value> extends FollowingRecipe<ConfigEvents<Value>> {
  readonly path: string;
  readonly #options: ConfigOptions<Value, Input>;
  readonly #node: AtomicNode;
  #current: { readonly value: Value; readonly version: number | undefined } | undefined;
  /** The data last validated, whether valid or not; empty for a missing node. */
  #lastData: Buffer | undefined;
  #lastDataIsValid = false;
  /** Of the node last loaded; undefined if it was missing. */
  #lastMzxid: bigint | undefined;
  /** Loads run one at a time, so that a slow validation cannot bring an older value back. */
  #lastLoad: Promise<unknown> = Promise.resolve();

  private constructor(zk: Coordinator, path: string, options: ConfigOptions<Value, Input>) {
    super(zk);
    this.path = checkPath(path);
    this.#options = { ...options, fallback: copyOf(options.fallback) };
    this.#node = new AtomicNode(zk, path);
  }

  static async open<Value, Input>(
    zk: Coordinator,
    path: string,
    options: ConfigOptions<Value, Input>,
  ): Promise<LiveConfig<Value, Input>> {
    validateOptions(options, CONFIG_RULES);
    checkSchema(options.schema);
    const config = new LiveConfig(zk, path, options);
    return config.startUp(options.signal, () => config.follow(path, 0));
  }

  /** The last good value. Its objects and lists are frozen. */
  get value(): Value {
    return this.#current?.value as Value;
  }

  /** The version of the node that `value` came from; undefined while there is no node. */
  get version(): number | undefined {
    return this.#current?.version;
  }

  /**
   * Stores a value. With `version`, rejects with `BadVersionError` if the node has changed since. A `version` that is
   * given as undefined, as it is while there is no node, requires that nothing has been stored.
   */
  async set(input: Input, options?: SetOptions): Promise<Value> {
    const { version, signal } = checkOptions(options, SET_RULES);
    const isConditional = options !== undefined && "version" in options;
    const json = toJson(input);
    return this.#write(signal, async (node) => {
      if (!isConditional || (version === undefined ? !node?.data.length : version === node?.stat.version)) {
        return { json, value: await this.#validate(JSON.parse(json)) };
      }
      const { path } = this;
      const change = version === undefined ? "has been given a value" : `no longer has version ${version}`;
      throw new BadVersionError(`${JSON.stringify(path)} ${change}. Use update() to retry.`, { path });
    });
  }

  /**
   * Calls `change` with a copy of the value, and stores what it changed, exactly once. Stored fields that it leaves
   * alone stay as they are. If someone else writes first, `change` runs again. It gets the schema's output, and must
   * give a changed field in the schema's input form.
   */
  async update(change: (value: Value) => Input | Promise<Input>, options?: WaitOptions): Promise<Value> {
    const { signal } = checkOptions(options);
    checkTask(change);
    return this.#write(signal, async (node) => {
      const before = await this.#decode(node);
      const after = await change(copyOf(await this.#decode(node)));
      const json = toJson(this.#options.schema ? applyEdit(this.#inputOf(node), before, after) : after);
      const value = await this.#validate(JSON.parse(json));
      if (this.#options.schema) checkEdit(before, after, value);
      return { json, value };
    });
  }

  protected override async apply({ reset, changes }: ChangeBatch): Promise<void> {
    const latest = changes.at(-1);
    if (!reset && !latest) return;
    const { coolDownMs = 0 } = this.#options;
    const isFirst = this.#current === undefined;
    const mzxidBefore = this.#lastMzxid;
    await this.#enqueue(reset || latest?.type === "deleted" ? undefined : latest);
    if (isFirst || coolDownMs === 0 || (reset && this.#lastMzxid === mzxidBefore)) return;
    this.dropFeed();
    await sleep(this.zk.runtime, coolDownMs, this.stopping);
  }

  #enqueue(announced?: NodeData): Promise<void> {
    const load = (): Promise<void> => this.#load(announced);
    const loaded = this.#lastLoad.then(load, load);
    this.#lastLoad = loaded;
    return loaded;
  }

  /**
   * The feed may trail what this client read back after a write, so its node is taken only if known to be newer.
   * Otherwise the node is read, which also tells a missing one from one that may not be read.
   */
  async #load(announced: NodeData | undefined): Promise<void> {
    const isNewer = announced && this.#lastMzxid !== undefined && announced.stat.mzxid > this.#lastMzxid;
    const node = isNewer ? announced : await this.#node.read(this.stopping);
    this.#lastMzxid = node?.stat.mzxid;
    const data = node?.data ?? Buffer.alloc(0);
    const version = node?.stat.version;
    const previous = this.#current;
    if (previous && this.#lastData?.equals(data)) {
      if (this.#lastDataIsValid) this.#current = { value: previous.value, version };
      return;
    }
    this.#lastData = data;
    this.#lastDataIsValid = false;
    try {
      this.#current = { value: await this.#decode(node), version };
    } catch (error) {
      if (previous === undefined) throw error;
      this.emitSafely("invalid", error);
      return;
    }
    this.#lastDataIsValid = true;
    if (previous) this.emitSafely("changed", this.value, previous.value);
  }

  async #decode(node: NodeData | undefined): Promise<Value> {
    return this.#validate(this.#inputOf(node));
  }

  async #validate(input: unknown): Promise<Value> {
    return frozenCopyOf(await validate(this.#options.schema, input));
  }

  /** A new copy each time, since a schema may change its input. */
  #inputOf(node: NodeData | undefined): unknown {
    if (node && node.data.length > 0) return fromJson(node.data, this.path);
    if (this.#options.fallback !== undefined) return copyOf(this.#options.fallback);
    const { path } = this;
    throw new NoNodeError(`${JSON.stringify(path)} holds no configuration. Store one, or give a fallback.`, { path });
  }

  /** `compute` gives what to store, and the value that readers will make of it. */
  async #write(
    signal: AbortSignal | undefined,
    compute: (node: NodeData | undefined) => Promise<{ json: string; value: Value }>,
  ): Promise<Value> {
    this.stopping.throwIfAborted();
    let written: Value | undefined;
    await this.#node.change(async (node) => {
      const { json, value } = await compute(node);
      written = value;
      return json;
    }, signal);
    // The write has happened, so a failure to read it back must not be reported as its failure.
    await abortable(this.#enqueue(), signal).catch(ignore);
    return written as Value;
  }
}

/** Resolves once there is a valid value, and rejects if what is stored now is not one. */
export function liveConfig<Value = unknown>(
  zk: Coordinator,
  path: string,
  options?: ConfigOptions<Value, Value> & { readonly schema?: undefined },
): Promise<LiveConfig<Value>>;
export function liveConfig<Value = unknown, Input = Value>(
  zk: Coordinator,
  path: string,
  options?: ConfigOptions<Value, Input>,
): Promise<LiveConfig<Value, Input>>;
export function liveConfig<Value, Input>(
  zk: Coordinator,
  path: string,
  options: ConfigOptions<Value, Input> = {},
): Promise<LiveConfig<Value, Input>> {
  return LiveConfig.open(zk, path, options);
}
