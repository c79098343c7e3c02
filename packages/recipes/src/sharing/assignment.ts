/** FNV-1a. */
function hash(text: string): number {
  let state = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  return state;
}

/** MurmurHash3's finalizer. */
function mix(value: number): number {
  let state = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  state = Math.imul(state ^ (state >>> 13), 0xc2b2ae35);
  return (state ^ (state >>> 16)) >>> 0;
}

function affinity(partitionHash: number, memberHash: number): number {
  return mix(Math.imul(partitionHash, 0x9e3779b1) ^ memberHash);
}

/** The index of a key's partition. It must never change: two releases would then give one key two owners. */
export function partitionOf(key: string, count: number): number {
  return mix(hash(key)) % count;
}

/**
 * Gives each partition to the member it has most affinity for among those with room left. Shares differ by at most
 * one, most partitions stay put when a member comes or goes, and the order of the arguments does not matter.
 */
export function assignPartitions(partitions: readonly string[], memberIds: readonly string[]): Map<string, string[]> {
  const members = memberIds.toSorted().map((id) => ({ id, hash: hash(id), share: [] as string[] }));
  const evenShare = Math.floor(partitions.length / members.length);
  let leftOver = partitions.length % members.length;
  for (const partition of partitions.toSorted()) {
    const partitionHash = hash(partition);
    const shareMax = leftOver > 0 ? evenShare + 1 : evenShare;
    let best: string[] | undefined;
    let bestAffinity = -1;
    for (const member of members) {
      const score = member.share.length < shareMax ? affinity(partitionHash, member.hash) : -1;
      if (score <= bestAffinity) continue;
      best = member.share;
      bestAffinity = score;
    }
    if (best && best.push(partition) > evenShare) leftOver--;
  }
  return new Map(members.map(({ id, share }) => [id, share]));
}

export interface ShareMember {
  readonly id: string;
  /** Undefined for a member of release 0.2.0, which does not publish them. */
  readonly partitions: readonly string[] | undefined;
}

export interface Assignee {
  readonly id: string;
  /** Set if that member's partitions are unknown. This one works on the partition unless that one asks for it. */
  readonly standbyId: string | undefined;
}

/** Gives each partition to one of the members that name it. Those that the same members name are divided evenly. */
export function assignAmong(members: readonly ShareMember[]): Map<string, Assignee> {
  const silentIds = members.filter(({ partitions }) => !partitions).map(({ id }) => id);
  const namers = new Map<string, string[]>();
  for (const { id, partitions = [] } of members) for (const partition of partitions) append(namers, partition, id);
  const groups = new Map<string, string[]>();
  for (const [partition, ids] of namers) append(groups, ids.join("/"), partition);

  const assignees = new Map<string, Assignee>();
  for (const [joinedIds, partitions] of groups) {
    const ids = joinedIds.split("/");
    for (const [id, share] of assignPartitions(partitions, [...ids, ...silentIds])) {
      for (const partition of share) {
        const standbyId = ids.includes(id) ? undefined : ids.toSorted()[partitionOf(partition, ids.length)];
        assignees.set(partition, { id, standbyId });
      }
    }
  }
  return assignees;
}

function append(lists: Map<string, string[]>, key: string, item: string): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
