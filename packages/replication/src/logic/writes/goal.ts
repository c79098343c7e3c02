import { formatAddress, OutcomeUnknownError, parseAddress } from "@pocketzoo/utilities";
import type { MemberChange } from "@pocketzoo/zab";
import { type Member, type Membership, votersOf } from "@pocketzoo/zab";
import { MEMBERS_MAX } from "../settings.ts";

/** The members after a change. A peer that ran alone has no stored address, so `configured` supplies it. */
export function goalAfter(
  { members }: Pick<Membership, "members">,
  { joining, leaving }: MemberChange,
  configured: readonly Member[],
): Member[] {
  const gone = new Set([...leaving, ...joining.map(({ id }) => id)]);
  const withAddress = (member: Member): Member => ({
    ...member,
    address: member.address || (configured.find(({ id }) => id === member.id)?.address ?? ""),
  });
  return [...members.filter(({ id }) => !gone.has(id)).map(withAddress), ...joining];
}

/** What is wrong with a list of members, if anything. */
export function goalProblem(goal: readonly Member[]): string | undefined {
  const addresses = goal.flatMap(({ address }) => parseAddress(address) ?? []).map(formatAddress);
  if (goal.length > MEMBERS_MAX) return `an ensemble has at most ${MEMBERS_MAX} members`;
  if (votersOf(goal).length === 0) return "it would leave no voter";
  if (new Set(goal.map(({ id }) => id)).size < goal.length) return "two members would have the same id";
  return new Set(addresses).size < goal.length ? "each member needs an address of its own" : undefined;
}

export function changeUnknown(): OutcomeUnknownError {
  return new OutcomeUnknownError(
    "This peer fell behind and caught up from a snapshot. Read status().members to see whether the change was made.",
  );
}
