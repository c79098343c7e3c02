/** Keeps the stored addresses current. Clients read them in /zookeeper/config, and peers dial them. */
import type { Member, Membership, PeerId } from "@pocketzoo/zab";
import type { Profile } from "../links/cards.ts";
import { DEFAULT_VOTERS } from "../settings.ts";

type Place = Pick<Member, "address" | "clientAddress">;

function isSamePlace(a: Place | undefined, b: Place): boolean {
  return a?.address === b.address && a.clientAddress === b.clientAddress;
}

/** Every member uses discovery, so the leader decides who belongs and who votes. */
export function isAutomatic({ members }: Membership): boolean {
  return members.every(({ diskId }) => diskId !== undefined);
}

export function memberOf(id: PeerId, role: Member["role"], { diskId, address, clientAddress, zone }: Profile): Member {
  return { id, role, address, clientAddress, diskId: diskId ?? undefined, zone: zone ?? undefined };
}

/** A member that uses discovery is where it says. Returns the same object if nothing changes. */
export function withProfile(membership: Membership, member: Member, profile: Profile): Membership {
  const next =
    profile.diskId === null
      ? { ...member, diskId: undefined }
      : { ...member, ...memberOf(member.id, member.role, profile) };
  const isCurrent = isSamePlace(member, next) && member.diskId === next.diskId && member.zone === next.zone;
  if (isCurrent || next.address === "") return membership;
  const isDuplicate = (other: Member): boolean =>
    other.role === "observer" && next.diskId !== undefined && other.diskId === next.diskId;
  const members = membership.members.flatMap((other) =>
    other.id === member.id ? [next] : isDuplicate(other) ? [] : [other],
  );
  // A directory that ran alone was never given a number of voters.
  return member.address === "" && profile.diskId !== null
    ? { ...membership, members, voters: DEFAULT_VOTERS }
    : { ...membership, members };
}

/**
 * A member in a list of peers has moved once its own list and the leader's agree on a new place. Its last such place, or
 * else the first that it named, is not taken again, since a reconfiguration may have changed it on purpose.
 */
export function withConfigured(
  membership: Membership,
  founders: Membership,
  member: Member,
  configured: Member | undefined,
  profile: Profile,
): Membership {
  const { members, adopted = [] } = membership;
  const before = [...adopted, ...founders.members].find(({ id }) => id === member.id);
  const hasMoved = before && isSamePlace(configured, profile) && !isSamePlace(before, profile);
  if (profile.address === "" || (before && !hasMoved)) return membership;
  const place = { address: profile.address, clientAddress: profile.clientAddress };
  const isOtherMember = ({ id }: Member): boolean => id !== member.id && members.some((each) => each.id === id);
  return {
    ...membership,
    members: members.map((each) => (hasMoved && each.id === member.id ? { ...each, ...place } : each)),
    adopted: [...adopted.filter(isOtherMember), { id: member.id, role: member.role, ...place }],
  };
}
