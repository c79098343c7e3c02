/** What replicas tell each other about who belongs to the ensemble, and where. */

import { type Check, hasFields, isBoolean, isCount, isString, isZxid, listOf, orNull } from "@pocketzoo/utilities";
import {
  type DiskId,
  type EnsembleRecord,
  type Membership,
  NO_ID,
  type PeerId,
  type Position,
  type Sighting,
  type Zxid,
} from "@pocketzoo/zab";
import { ensemble, members, position, seats, sightings } from "./zab-shapes.ts";

/** Whether a replica is about to stop, and if so, whether its disk will be back. */
export type Intent = "stay" | "close" | "leave";

/** What a replica says of itself. */
export interface Profile {
  /** Null if its id and role are pinned by a list of peers. */
  readonly diskId: DiskId | null;
  /** Empty while it does not know. */
  readonly address: string;
  readonly clientAddress: string | null;
  readonly zone: string | null;
  readonly voters: number | null;
  readonly intent: Intent;
}

/** A member to its leader, whenever its profile changes. */
export interface Introduction {
  readonly type: "introduction";
  readonly profile: Profile;
  readonly servedMs: number;
}

/** The leader to every member, whenever one of its lists changes. */
export interface Roster {
  readonly type: "roster";
  /** The members that are in sync. Observers have no links to each other, so only the leader knows. */
  readonly live: readonly PeerId[];
  /** Those that are stopping, and have nothing more to hand over. */
  readonly released: readonly PeerId[];
  readonly servedMs: number;
  readonly absences: readonly (readonly [id: PeerId, ms: number])[];
}

/**
 * How the sender stands to the receiver. It lists it; or both lead, and it has committed since it saw that; or it has
 * also decided that its own ensemble goes on. See membership/meeting.ts.
 */
export type Stance = "none" | "lists" | "committed" | "prevails";

/** A replica's state. A probe asks with the asker's own card, and the answer is the other's. */
export interface Card extends Position, Addressed {
  readonly type: "ask" | "card";
  readonly incarnation: number;
  /** Rises when there is news that the others should fetch at once. */
  readonly revision: number;
  readonly profile: Profile;
  /** Listed addresses of its own machine at which it does not listen. */
  readonly aliases: readonly string[];
  readonly wallMs: number;
  readonly leaseMsMax: number;

  readonly id: PeerId;
  readonly diskId: DiskId;
  readonly formerDiskIds: readonly DiskId[];
  readonly doubt: "copy" | "damage" | null;
  /** The id that it has given up, because another process that had not served either showed the same. */
  readonly twinDiskId: DiskId | null;
  readonly ensembleId: string | null;
  /** What that was founded from. */
  readonly sourceIds: readonly (string | null)[];
  readonly seedId: string | null;
  readonly acceptedEpoch: number;
  readonly committed: Zxid;
  readonly sightings: readonly Sighting[];
  /** Its latest membership, without the observers. */
  readonly voting: Pick<Membership, "members" | "seats" | "isUnanimous" | "voters"> | null;
  /** See `Zab` and `Ensemble`. */
  readonly isEmpty: boolean;
  readonly isEligible: boolean;
  readonly isDeliberate: boolean;

  /** In this run of its process. */
  readonly hasServed: boolean;
  readonly isServing: boolean;
  readonly isLeading: boolean;
  readonly isYielding: boolean;
  /** For how long its ensemble has had a leader, with no long break. */
  readonly servedMs: number;
  /** Why it admits nobody. */
  readonly problem: string | null;

  /** A digest of the processes that a founding needs, if every one has answered it. See membership/founding.ts. */
  readonly listed: string | null;
  /** Set while it is about to found an ensemble. */
  readonly round: number | null;
  readonly isRecovering: boolean;
}

/** The part of a card that depends on who gets it. */
export interface Addressed {
  /** The receiver's id in the sender's membership. */
  readonly yourId: PeerId | null;
  /** In an ask: the address that was dialled. */
  readonly yourAddress: string | null;
  /** The receiver's round, once the sender has given up its own and its card is durable. */
  readonly yourRound: number | null;
  /** The receiver's epoch, as the sender knew it when it took its stance. */
  readonly yourEpoch: number;
  readonly stance: Stance;
  /** The sender's ensemble, if that was founded from the receiver's data. */
  readonly invitation: EnsembleRecord | null;
}

export const UNADDRESSED: Addressed = {
  yourId: null,
  yourAddress: null,
  yourRound: null,
  yourEpoch: 0,
  stance: "none",
  invitation: null,
};

/** Of a replica that holds nothing and has heard nothing. */
export const BLANK_CARD: Omit<Card, "type" | "diskId" | "ensembleId"> = {
  ...UNADDRESSED,
  incarnation: 0,
  revision: 0,
  profile: { diskId: null, address: "", clientAddress: null, zone: null, voters: null, intent: "stay" },
  aliases: [],
  wallMs: 0,
  leaseMsMax: 0,
  id: NO_ID,
  formerDiskIds: [],
  doubt: null,
  twinDiskId: null,
  sourceIds: [],
  seedId: null,
  acceptedEpoch: 0,
  currentEpoch: 0,
  lastZxid: 0n,
  committed: 0n,
  sightings: [],
  voting: null,
  isEmpty: true,
  isEligible: false,
  isDeliberate: false,
  hasServed: false,
  isServing: false,
  isLeading: false,
  isYielding: false,
  servedMs: 0,
  problem: null,
  listed: null,
  round: null,
  isRecovering: false,
};

export type MembershipMessage = Introduction | Roster | Card;

const profile = hasFields({
  diskId: orNull(isString),
  address: isString,
  clientAddress: orNull(isString),
  zone: orNull(isString),
  voters: orNull(isCount),
  intent: isString,
});

const card = {
  ...position,
  incarnation: isCount,
  revision: isCount,
  profile,
  aliases: listOf(isString),
  wallMs: Number.isFinite,
  leaseMsMax: isCount,
  id: Number.isSafeInteger,
  diskId: isString,
  formerDiskIds: listOf(isString),
  doubt: orNull(isString),
  twinDiskId: orNull(isString),
  ensembleId: orNull(isString),
  sourceIds: listOf(orNull(isString)),
  seedId: orNull(isString),
  acceptedEpoch: isCount,
  committed: isZxid,
  sightings,
  voting: orNull(hasFields({ members, seats })),
  isEmpty: isBoolean,
  isEligible: isBoolean,
  isDeliberate: isBoolean,
  hasServed: isBoolean,
  isServing: isBoolean,
  isLeading: isBoolean,
  isYielding: isBoolean,
  servedMs: isCount,
  problem: orNull(isString),
  listed: orNull(isString),
  round: orNull(isCount),
  isRecovering: isBoolean,
  yourId: orNull(isCount),
  yourAddress: orNull(isString),
  yourRound: orNull(isCount),
  yourEpoch: isCount,
  stance: isString,
  invitation: orNull(ensemble),
};

export const MEMBERSHIP_SHAPES: Record<MembershipMessage["type"], Record<string, Check>> = {
  introduction: { profile, servedMs: isCount },
  roster: { live: listOf(isCount), released: listOf(isCount), servedMs: isCount, absences: listOf(listOf(isCount)) },
  ask: card,
  card,
};
