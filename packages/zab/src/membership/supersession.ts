import type { EpochRecord } from "../log/stored.ts";
import type { Claim } from "../messages.ts";
import { isSeated, type Membership, type PeerId } from "./membership.ts";

/**
 * Whether this peer belongs to an ensemble that should never have served, because its voters are members of a larger
 * one that has a quorum. They lost their disks, or went back to old ones, and started with options from before it grew.
 */
export function isSuperseded({ ensemble, diskId }: EpochRecord, own: Membership, claim: Claim): boolean {
  const other = claim.membership;
  // Every change of membership passes through a sole voter, so one that it does not know was rolled back.
  if (claim.ensembleId === ensemble?.id) {
    return own.seats.length === 1 && isSeated(own, diskId) && other.version > own.version;
  }
  const addressIn = ({ members }: Membership, peer: PeerId): string | undefined =>
    members.find(({ id }) => id === peer)?.address;
  const votesThere = (peer: PeerId): boolean =>
    other.seats.some((seat) => seat.id === peer && seat.diskId !== null) &&
    addressIn(other, peer) === addressIn(own, peer);
  // An ensemble that starts from restored data was founded on purpose.
  const isAccident = ensemble?.originZxid === 0n;
  return isAccident && other.seats.length > own.seats.length && own.seats.every(({ id }) => votesThere(id));
}
