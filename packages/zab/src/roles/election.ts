/**
 * Election only nominates; safety comes from the leader's comparing of histories. A vote is a function of the latest
 * notices from directly linked peers and is never relayed, so whoever wins can reach its voters, however the network is
 * cut. A peer that has a leader offers no vote, so an outsider cannot start an election.
 */
import { hasQuorum, type PeerId } from "../membership/membership.ts";
import type { Notice } from "../messages.ts";
import type { ZabState } from "../state.ts";
import { comparePositions, type Position } from "../zxid.ts";

type Ballot = Pick<Notice, "isCandidate" | "vote">;

export type Verdict =
  { readonly kind: "lead" } | { readonly kind: "follow"; readonly leader: PeerId; readonly notice: Notice };

export const NO_BALLOT: Ballot = { isCandidate: false, vote: null };

export class Election {
  ballot: Ballot = NO_BALLOT;
  readonly #replica: ZabState;
  readonly #lostLeader: PeerId | undefined;
  /** How long this peer has had a quorum of votes, or undefined while it has none. */
  #winningTicks: number | undefined;

  constructor(replica: ZabState, lostLeader?: PeerId) {
    this.#replica = replica;
    this.#lostLeader = lostLeader;
  }

  tick(): void {
    if (this.#winningTicks !== undefined) this.#winningTicks++;
  }

  /** Takes the notices of the linked peers, those of other ensembles aside. */
  decide(notices: ReadonlyMap<PeerId, Notice>): Verdict | undefined {
    const { id, position, membership, isEligible } = this.#replica;
    const leader = best([...notices].filter(([, notice]) => notice.state === "leading"));
    if (leader !== undefined) return { kind: "follow", leader, notice: notices.get(leader) as Notice };

    const looking = new Map([...notices].filter(([, notice]) => notice.state === "looking"));
    const isBackedBy = (backs: (notice: Notice) => boolean): boolean =>
      membership !== undefined &&
      hasQuorum(membership, (peer, diskId) => {
        const notice = looking.get(peer);
        return this.#replica.holds(peer, diskId) || (notice?.diskId === diskId && backs(notice));
      });

    const isCandidate = isEligible && isBackedBy((notice) => comparePositions(notice, position) <= 0);
    const candidates: [PeerId, Position][] = [...looking].filter(([, notice]) => notice.isCandidate);
    if (isCandidate) candidates.push([id, position]);
    this.ballot = { isCandidate, vote: best(candidates) ?? null };

    if (!membership || this.ballot.vote !== id || !isBackedBy((notice) => notice.vote === id)) {
      this.#winningTicks = undefined;
      return undefined;
    }
    this.#winningTicks ??= 0;
    const isUnanimous = membership.seats.every(
      (seat) => seat.id === this.#lostLeader || (notices.get(seat.id) ?? this.ballot).vote === id,
    );
    return isUnanimous || this.#winningTicks >= this.#replica.limits.graceTicks ? { kind: "lead" } : undefined;
  }
}

/** The highest by (currentEpoch, lastZxid, id). */
function best(peers: [PeerId, Position][]): PeerId | undefined {
  return peers.sort(([a, aPosition], [b, bPosition]) => comparePositions(bPosition, aPosition) || b - a)[0]?.[0];
}
