/** FNV-1a. */
function hash(text: string): number {
  let state = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) state = Math.imul(state ^ text.charCodeAt(at), 0x01000193);
  return state;
}

function affinity(partitionHash: number, memberHash: number): number {
  let state = Math.imul(partitionHash, 0x9e3779b1) ^ memberHash;
  state = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  state = Math.imul(state ^ (state >>> 13), 0xc2b2ae35);
  return (state ^ (state >>> 16)) >>> 0;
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
