import { epochOf, type Position, type Zxid } from "../zxid.ts";
import type { Membership } from "./membership.ts";

/** Data that an ensemble was founded from, and where its history ended. */
export interface Source extends Position {
  /** That of an earlier ensemble, or of restored data. */
  readonly id: string | null;
}

/** What a founding fixes for good. Format version 2 lacks the optional fields. */
export interface EnsembleRecord {
  readonly id: string;
  /** The membership until the history holds one of this ensemble. */
  readonly founders: Membership;
  /** Where the founder's history ended. */
  readonly originZxid: Zxid;
  /** Its own entries have later epochs than this. */
  readonly epoch?: number;
  /** The founder's data comes last, after what that was founded from. */
  readonly sources?: readonly Source[];
  /** It was restored or recovered, so someone has chosen it over the ensemble before it. */
  readonly isDeliberate?: boolean;
  /** An ensemble that it was founded from began with several members. */
  readonly wasSeveral?: boolean;
}

/** A peer whose history is behind this never leads. */
export function originOf({ sources, originZxid }: EnsembleRecord): Position {
  return sources?.at(-1) ?? { currentEpoch: 0, lastZxid: originZxid };
}

/** Whether an entry was made in this ensemble, and not in the data that it was founded from. */
export function isAfterFounding({ epoch, originZxid }: EnsembleRecord, zxid: Zxid): boolean {
  return epochOf(zxid) > (epoch ?? epochOf(originZxid));
}

/** The membership of an entry, unless it is of the data that the ensemble was founded from. */
export function ownMembership(ensemble: EnsembleRecord | null, membership: Membership | null): Membership | undefined {
  if (!ensemble || !membership) return undefined;
  return ensemble.epoch === undefined || isAfterFounding(ensemble, membership.version) ? membership : undefined;
}
