import type { MemberStatus, PeerStatus } from "@pocketzoo/replication";

export interface Health {
  readonly level: "healthy" | "degraded" | "not ready";
  /** What is wrong, if anything, what one more failure would do, and what to do. */
  readonly summary: string;
}

const NAMED_PEERS_MAX = 5;

function isWorking({ state, problem }: MemberStatus): boolean {
  return problem === undefined && state !== "looking";
}

/** The ensemble as one peer sees it. */
export function healthOf({ id, role, isReady, members, problem }: PeerStatus): Health {
  if (role === "looking") return { level: "not ready", summary: problem ?? "This peer has no leader." };
  const voters = members.filter((member) => member.role === "voter");
  const workingCount = voters.filter(isWorking).length;
  const spareCount = workingCount - (Math.floor(voters.length / 2) + 1);
  const missing = [...voters, ...members.filter((member) => member.role !== "voter")].filter(
    (each) => !isWorking(each),
  );
  const sentences = [
    isReady ? "" : `This peer, ${id}, has no vote yet.`,
    missing.length > 0 ? `Not working: ${namesOf(missing)}.` : "",
    `${workingCount} of ${voters.length} ${voters.length === 1 ? "voter is" : "voters are"} working.`,
    outlook(spareCount, missing.length > 0),
    missing.length > 0 ? remedyFor(missing) : "",
  ];
  const level = missing.length > 0 ? "degraded" : "healthy";
  return { level: isReady ? level : "not ready", summary: sentences.filter(Boolean).join(" ") };
}

function namesOf(members: readonly MemberStatus[]): string {
  const names = members.slice(0, NAMED_PEERS_MAX).map(({ id, role }) => `${role} ${id}`);
  const more = members.length - names.length;
  return names.join(", ") + (more > 0 ? ` and ${more} more` : "");
}

function remedyFor(missing: readonly MemberStatus[]): string {
  const unreachable = missing.filter(({ state }) => state === "unreachable");
  const action =
    unreachable.length > 0
      ? `Start or reconnect ${namesOf(unreachable)}, or replace what is gone for good.`
      : "If this lasts, check the problem beside each below, and that peer's log.";
  return missing.some(({ role }) => role === "voter") ? `${action} Until then, stop no other voter.` : action;
}

function outlook(spareCount: number, hasFailures: boolean): string {
  const more = hasFailures ? " more" : "";
  // Another voter may be out of this peer's reach, and yet in the leader's.
  if (spareCount < 0) return "This peer cannot see a quorum, though its leader may.";
  if (spareCount === 0) return `If one${more} voter fails, the ensemble loses its quorum and stops serving.`;
  return `The ensemble keeps serving if ${spareCount}${more} ${spareCount === 1 ? "voter fails" : "voters fail"}.`;
}
