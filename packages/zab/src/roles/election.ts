/**
 * Election only nominates; safety comes from discovery. A vote is a function of the latest notices from directly
 * linked peers and is never relayed, so whoever wins can reach its voters, however the network is cut. A peer that has
 * a leader offers no vote, so an outsider cannot start an election.
 */
import { reunionOf } from "../disks/doubt.ts";
import type { Ensemble } from "../log/stored.ts";
import {
  type DiskId,
  hasQuorum,
  isSeated,
  type Member,
  type Membership,
  type PeerId,
  type Seat,
  votersOf,
} from "../membership/membership.ts";
import type { Notice } from "../messages.ts";
import type { Replica } from "../replica.ts";
import { comparePositions, type Position } from "../zxid.ts";

type Ballot = Pick<Notice, "founding" | "isCandidate" | "vote">;

export type Verdict =
  | { readonly kind: "lead"; readonly ensemble: Ensemble; readonly reunion: Membership | undefined }
  | { readonly kind: "follow"; readonly leader: PeerId; readonly notice: Notice };

export const NO_BALLOT: Ballot = { founding: null, isCandidate: false, vote: null };

export class Election {
  ballot: Ballot = NO_BALLOT;
  readonly #replica: Replica;
  readonly #configured: readonly Member[];
  readonly #lostLeader: PeerId | undefined;
  /** How long this peer has had a quorum of votes, or undefined while it has none. */
  #winningTicks: number | undefined;
  /** How long every voter has been looking, with none of the others a candidate. */
  #deadlockedTicks: number | undefined;
  #ageTicks = 0;

  constructor(replica: Replica, configured: readonly Member[], lostLeader?: PeerId) {
    this.#replica = replica;
    this.#configured = configured;
    this.#lostLeader = lostLeader;
  }

  tick(): void {
    this.#ageTicks++;
    if (this.#winningTicks !== undefined) this.#winningTicks++;
    if (this.#deadlockedTicks !== undefined) this.#deadlockedTicks++;
  }

  /** Takes the notices of the linked peers, those of other ensembles aside. */
  decide(notices: ReadonlyMap<PeerId, Notice>): Verdict | undefined {
    const { id, record, position, history } = this.#replica;
    const leader = best([...notices].filter(([, notice]) => notice.state === "leading"));
    if (leader !== undefined) return { kind: "follow", leader, notice: notices.get(leader) as Notice };

    const looking = new Map([...notices].filter(([, notice]) => notice.state === "looking"));
    const founders = this.#mayFound(notices) ? this.#founders(looking) : undefined;
    const founding = founders ? JSON.stringify(founders.seats) : null;
    const reunion = this.#reunion(looking);
    const membership = reunion ?? this.#replica.membership ?? founders;
    const isBackedBy = (backs: (notice: Notice) => boolean): boolean =>
      membership !== undefined &&
      hasQuorum(membership, (peer, diskId) => {
        const notice = looking.get(peer);
        return this.#replica.holds(peer, diskId) || (notice?.diskId === diskId && backs(notice));
      });

    const isNotAhead = (notice: Notice): boolean => comparePositions(notice, position) <= 0;
    // A founder's data becomes the ensemble's, so it needs every voter's consent and must hold the best data of all.
    const consents = ({ id: peer }: Seat): boolean => {
      const notice = looking.get(peer);
      return peer === id || (notice?.founding === founding && isNotAhead(notice));
    };
    const mayLead = founders
      ? isSeated(founders, record.diskId) && founders.seats.every(consents)
      : this.#mayLead(membership, reunion !== undefined);
    const isCandidate = this.#replica.mayLead && mayLead && isBackedBy(isNotAhead);
    const candidates: [PeerId, Position][] = [...looking].filter(([, notice]) => notice.isCandidate);
    if (isCandidate) candidates.push([id, position]);
    this.ballot = { founding, isCandidate, vote: best(candidates) ?? null };

    if (!membership || this.ballot.vote !== id || !isBackedBy((notice) => notice.vote === id)) {
      this.#winningTicks = undefined;
      return undefined;
    }
    this.#winningTicks ??= 0;
    const isUnanimous = membership.seats.every(
      (seat) => seat.id === this.#lostLeader || (notices.get(seat.id) ?? this.ballot).vote === id,
    );
    if (!isUnanimous && this.#winningTicks < this.#replica.limits.graceTicks) return undefined;
    return {
      kind: "lead",
      ensemble: record.ensemble ?? { id: record.diskId, founders: membership, originZxid: history.last },
      reunion,
    };
  }

  /** A peer that an uncommitted entry removes may still be needed to commit that entry. */
  #mayLead(membership: Membership | undefined, isReunion: boolean): boolean {
    const { id, record, history } = this.#replica;
    if (!record.ensemble || history.last < record.ensemble.originZxid) return false;
    const isOwn = (seat: Seat): boolean => (isReunion ? seat.id === id : seat.diskId === record.diskId);
    return [membership, history.outgoingMembership].some((each) => each?.seats.some(isOwn));
  }

  #reunion(looking: ReadonlyMap<PeerId, Notice>): Membership | undefined {
    const { id: self, record, membership, limits } = this.#replica;
    if (!membership || this.#ageTicks < limits.foundingTicks) return undefined;
    const isDeadlocked =
      membership.seats.every(({ id }) => id === self || looking.has(id)) &&
      ![...looking.values()].some(({ isCandidate }) => isCandidate);
    this.#deadlockedTicks = isDeadlocked ? (this.#deadlockedTicks ?? 0) : undefined;
    // The seats that make the others a quorum may be known only to this copy.
    const isUnseatedCopy = record.doubt === "copy" && !isSeated(membership, record.diskId);
    const cannotElect = isUnseatedCopy && (this.#deadlockedTicks ?? 0) > limits.failureTicks;
    return reunionOf(membership, (id) => (id === self ? record : looking.get(id)), cannotElect);
  }

  /** An empty peer that hears from a bound one may be a wiped member, with options from before the ensemble grew. */
  #mayFound(notices: ReadonlyMap<PeerId, Notice>): boolean {
    const { record, history, limits } = this.#replica;
    if (record.ensemble || !record.mayFound || this.#ageTicks < limits.foundingTicks) return false;
    return history.last > 0n || [...notices.values()].every(({ ensembleId }) => ensembleId === null);
  }

  /** The membership to found, if every configured voter is present and unbound. */
  #founders(looking: ReadonlyMap<PeerId, Notice>): Membership | undefined {
    const { id: self, record } = this.#replica;
    const unboundDisk = (id: PeerId): DiskId | null => {
      const notice = looking.get(id);
      return notice?.ensembleId === null ? notice.diskId : null;
    };
    const seats = votersOf(this.#configured)
      .map(({ id }) => ({ id, diskId: id === self ? record.diskId : unboundDisk(id) }))
      .sort((a, b) => a.id - b.id);
    if (seats.some((seat) => seat.diskId === null)) return undefined;
    return { members: this.#configured, seats, goal: null, version: 0n };
  }
}

/** The highest by (currentEpoch, lastZxid, id). */
function best(peers: [PeerId, Position][]): PeerId | undefined {
  return peers.sort(([a, aPosition], [b, bPosition]) => comparePositions(bPosition, aPosition) || b - a)[0]?.[0];
}
