import {
  counterOf,
  epochOf,
  isSeated,
  type Member,
  type Notice,
  type PeerId,
  quorumSize,
  type Role,
  type Zab,
  type Zxid,
} from "@pocketzoo/zab";
import type { Links } from "../links/links.ts";
import type { ReplicationSettings } from "../settings.ts";

export interface PeerState {
  /** With discovery it is -1 until a leader has admitted the replica, and can change while it has no leader. */
  readonly id: PeerId;
  readonly role: Role;
  readonly leader: PeerId | undefined;
  readonly epoch: number;
  /** In sync and, if a voter, holding its seat. */
  readonly isReady: boolean;
}

/** One peer as another sees it, at most a heartbeat old. */
export interface MemberStatus extends Omit<Member, "diskId"> {
  /** Its role, or "stalled" if its disk does not answer, "unreachable", or "foreign" if it is of another ensemble. */
  readonly state: Role | "stalled" | "unreachable" | "foreign";
  /** Its vote counts. */
  readonly isSeated: boolean;
  /** The end of its log. */
  readonly zxid: Zxid | undefined;
  /** Writes that the leader has logged and it has not. Across a change of epoch, at least this many. */
  readonly lag: number | undefined;
  /** Why it is not helping, if it is not. */
  readonly problem: string | undefined;
}

export interface PeerStatus extends PeerState {
  readonly ensembleId: string | undefined;
  /** The last write applied here. */
  readonly zxid: Zxid;
  readonly members: readonly MemberStatus[];
  /** The other voters would still be a quorum. */
  readonly isSafeToStop: boolean;
  /** Without a leader: who is missing, why, and what to do. */
  readonly problem: string | undefined;
}

export function stateOf(zab: Zab): PeerState {
  const { delivered, record } = zab;
  // An ensemble that is held has a leader, but only to change its membership.
  const role = delivered.membership?.holdMs || delivered.membership?.isYielding ? "looking" : zab.role;
  const holdsSeat = delivered.membership !== null && isSeated(delivered.membership, record.diskId);
  return {
    id: zab.id,
    role,
    leader: role === "looking" ? undefined : zab.leader,
    epoch: record.currentEpoch,
    isReady: role === "observing" || (role !== "looking" && holdsSeat),
  };
}

/** `isObserving` tells of members to which this one has no link. The caller adds the `problem`. */
export function statusOf(
  zab: Zab,
  links: Links,
  settings: ReplicationSettings,
  isObserving: (id: PeerId) => boolean,
): PeerStatus {
  const state = stateOf(zab);
  const { membership } = zab;
  const notices = zab.notices();
  const leaderZxid = state.leader === undefined ? undefined : notices.get(state.leader)?.lastZxid;

  const members = (membership?.members ?? settings.members).map((member): MemberStatus => {
    const notice = notices.get(member.id);
    const seen =
      !notice && state.role !== "looking" && isObserving(member.id) ? "observing" : seenAs(zab, member, notice);
    const holdsSeat = membership !== undefined && notice !== undefined && isSeated(membership, notice.diskId);
    const problems: Partial<Record<MemberStatus["state"], string>> = {
      unreachable: `it is unreachable (${links.problem(member.id)})`,
      foreign: "it belongs to another ensemble",
      stalled: "its disk does not answer",
    };
    const isUnseated = membership !== undefined && member.role === "voter" && !holdsSeat;
    const { diskId: _, ...described } = member;
    return {
      ...described,
      state: seen,
      isSeated: holdsSeat,
      zxid: notice?.lastZxid,
      lag: notice && leaderZxid !== undefined ? lagOf(notice.lastZxid, leaderZxid) : undefined,
      problem: problems[seen] ?? (isUnseated ? whyUnseated(notice) : undefined),
    };
  });

  const others = members.filter(
    (member) => member.id !== zab.id && member.isSeated && (member.state === "leading" || member.state === "following"),
  );
  return {
    ...state,
    ensembleId: zab.record.ensemble?.id,
    zxid: zab.delivered.zxid,
    members: members.sort((a, b) => a.id - b.id),
    isSafeToStop: membership !== undefined && others.length >= quorumSize(membership),
    problem: undefined,
  };
}

function seenAs(zab: Zab, member: Member, notice: Notice | undefined): MemberStatus["state"] {
  if (!notice) return "unreachable";
  if (zab.isForeign(notice)) return "foreign";
  return notice.state === "following" && member.role === "observer" ? "observing" : notice.state;
}

function whyUnseated(notice: Notice | undefined): string {
  if (notice?.doubt === "copy") {
    return "its directory was copied or rolled back, so it has no vote until a leader gives it one, or every voter is present";
  }
  const isRestored = notice?.state === "looking" && notice.ensembleId === null && notice.lastZxid > 0n;
  return isRestored
    ? "it holds restored data, which can only found a new ensemble"
    : "it lost its data, and has no vote until a quorum reseats it";
}

function lagOf(zxid: Zxid, leaderZxid: Zxid): number {
  return epochOf(zxid) < epochOf(leaderZxid) ? counterOf(leaderZxid) : Math.max(0, Number(leaderZxid - zxid));
}
