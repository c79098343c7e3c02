import { checkOptions, checkPath } from "@pocketzoo/client";
import { abortSignal, anything, checkInteger, InvalidOptionError, must, type Rules } from "@pocketzoo/utilities";
import { DRAIN_RULES, type DrainOptions } from "../background/draining-recipe.ts";
import type { Coordinator } from "../common/coordinator.ts";
import { toJson } from "../common/json.ts";
import type { RegisterOptions } from "../services/registration.ts";
import { type Partitions, type ShareLayout, shareLayoutOf } from "./layout.ts";
import { type Assignment, WorkShare } from "./work-share.ts";

const PARTITIONS_MAX = 65_536;

export interface ShareOptions<Value = unknown> extends RegisterOptions, DrainOptions {
  /**
   * Their names, or for keys their number, up to 65,536. While members give different names, a partition goes to one
   * that names it. The number is stored: a member that gives another, or names, is refused until no member is left.
   */
  readonly partitions: number | readonly string[];
  /** Works on one partition until its signal aborts. If it throws before that, it is started again after a pause. */
  readonly work?: ((assignment: Assignment) => unknown) | undefined;
  /** JSON that `ownerOf` gives for this member, such as its address. */
  readonly value?: Value;
}

const SHARE_RULES: Rules<ShareOptions> = {
  partitions: anything,
  work: must("a function", (value) => typeof value === "function", "a function"),
  value: (value) => toJson(value),
  id: anything,
  ...DRAIN_RULES,
  signal: abortSignal,
};

function checkPartitions(partitions: unknown, layout: ShareLayout): Partitions {
  if (typeof partitions === "number") return checkInteger("partitions", partitions, 1, PARTITIONS_MAX);
  if (!Array.isArray(partitions))
    throw new InvalidOptionError("shareWork needs partitions: a number, or a list of names.");
  const names = [...new Set(partitions.map(String))];
  for (const name of names) checkPath(`${layout.partitions}/${name}`);
  return names;
}

/** Joins the group at `path`, which divides the partitions evenly among its members as they come and go. */
export function shareWork<Value = undefined>(
  zk: Coordinator,
  path: string,
  options: ShareOptions<Value> & { readonly partitions: readonly string[] },
): Promise<WorkShare<Value, false>>;
export function shareWork<Value = undefined>(
  zk: Coordinator,
  path: string,
  options: ShareOptions<Value>,
): Promise<WorkShare<Value>>;
export async function shareWork<Value>(
  zk: Coordinator,
  path: string,
  options: ShareOptions<Value>,
): Promise<WorkShare<Value>> {
  const { partitions, work, value, id, closeTimeoutMs, signal } = checkOptions(options, SHARE_RULES);
  const layout = shareLayoutOf(path);
  const settings = { layout, partitions: checkPartitions(partitions, layout), work, id, closeTimeoutMs };
  return WorkShare.open(zk, { ...settings, value: value as Value }, signal);
}
