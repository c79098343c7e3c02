/**
 * The quota on `/a` is two ordinary nodes under `/zookeeper/quota/a`: `zookeeper_limits` and `zookeeper_stats`. Their
 * text is all the state there is, so a snapshot needs nothing extra. Only a path's nearest quota counts it.
 */
import { parentPath } from "@pocketzoo/protocol";

export const QUOTA_PATH = "/zookeeper/quota";
const LIMITS_SUFFIX = "/zookeeper_limits";
const STATS_SUFFIX = "/zookeeper_stats";

export interface Usage {
  count: number;
  bytes: number;
}

/** The applied tree, or the tree as planned. */
export interface QuotaView {
  /** False only if no path has a quota. */
  readonly mayHaveQuotas: boolean;
  hasQuota(path: string): boolean;
  /** Undefined if there is no such node. */
  text(path: string): string | undefined;
  /** Changes no version and notifies nobody. */
  setText(path: string, text: string): void;
  measure(path: string): Usage;
}

export function isQuotaNode(path: string): boolean {
  return path.charCodeAt(QUOTA_PATH.length) === 0x2f && path.startsWith(QUOTA_PATH);
}

function subjectOf(path: string, suffix: string): string | undefined {
  if (!isQuotaNode(path) || !path.endsWith(suffix)) return undefined;
  return path.slice(QUOTA_PATH.length, -suffix.length) || undefined;
}

/** The path that this node limits, if it is a limits node. */
export function subjectOfLimits(path: string): string | undefined {
  return subjectOf(path, LIMITS_SUFFIX);
}

export function limitsPath(subject: string): string {
  return QUOTA_PATH + subject + LIMITS_SUFFIX;
}

function statsPath(subject: string): string {
  return QUOTA_PATH + subject + STATS_SUFFIX;
}

function nearestQuota(view: QuotaView, path: string): string | undefined {
  if (!view.mayHaveQuotas) return undefined;
  for (let at = path; at !== "/"; at = parentPath(at)) if (view.hasQuota(at)) return at;
  return undefined;
}

const FIELDS = {
  count: /\bcount=(-?\d{1,15})/,
  bytes: /\bbytes=(-?\d{1,15})/,
  countHardLimit: /\bcountHardLimit=(-?\d{1,15})/,
  byteHardLimit: /\bbyteHardLimit=(-?\d{1,15})/,
};

function field(text: string, name: keyof typeof FIELDS): number {
  return Number(FIELDS[name].exec(text)?.[1] ?? -1);
}

function setUsage(view: QuotaView, path: string, { count, bytes }: Usage): void {
  view.setText(path, `count=${count},bytes=${bytes}`);
}

/** If this is a stats node, fills it by counting. */
export function recount(view: QuotaView, path: string): void {
  const subject = subjectOf(path, STATS_SUFFIX);
  if (subject !== undefined) setUsage(view, path, view.measure(subject));
}

/** Records that `path` grew by so many nodes and bytes. */
export function account(view: QuotaView, path: string, count: number, bytes: number): void {
  const subject = nearestQuota(view, path);
  if (subject === undefined) return;
  const stats = view.text(statsPath(subject));
  if (stats === undefined) return;
  setUsage(view, statsPath(subject), { count: field(stats, "count") + count, bytes: field(stats, "bytes") + bytes });
}

/** The order in which a closing session's ephemerals go. It shows only in quota stats, and there all must agree. */
export function inDeletionOrder(view: QuotaView, paths: string[]): string[] {
  return view.mayHaveQuotas ? paths.sort() : paths;
}

export function passesHardLimit(view: QuotaView, path: string, count: number, bytes: number): boolean {
  const subject = nearestQuota(view, path);
  if (subject === undefined) return false;
  const stats = view.text(statsPath(subject));
  if (stats === undefined) return false;
  const limits = view.text(limitsPath(subject)) ?? "";
  const passes = (growth: number, used: number, limit: number) => growth !== 0 && limit >= 0 && used + growth > limit;
  return (
    passes(count, field(stats, "count"), field(limits, "countHardLimit")) ||
    passes(bytes, field(stats, "bytes"), field(limits, "byteHardLimit"))
  );
}
