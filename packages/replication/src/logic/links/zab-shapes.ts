/** Checks of the values that ZAB's messages and the cards both carry. */
import {
  type Check,
  hasFields,
  isBoolean,
  isCount,
  isString,
  isZxid,
  listOf,
  optional,
  orNull,
} from "@pocketzoo/utilities";

export const position: Record<string, Check> = { currentEpoch: isCount, lastZxid: isZxid };
export const progress: Record<string, Check> = { epoch: isCount, zxid: isZxid };
export const sightings: Check = listOf(hasFields({ ...progress, diskId: isString }));
export const members: Check = listOf(
  hasFields({ id: isCount, role: isString, address: isString, clientAddress: orNull(isString) }),
);
export const seats: Check = listOf(hasFields({ id: isCount, diskId: orNull(isString) }));
export const membership: Check = hasFields({
  members,
  seats,
  goal: orNull(members),
  version: isZxid,
  isUnanimous: optional(isBoolean),
  holdMs: optional(isCount),
});
export const ensemble: Check = hasFields({
  id: isString,
  founders: membership,
  originZxid: isZxid,
  epoch: optional(isCount),
  sources: optional(listOf(hasFields({ ...position, id: orNull(isString) }))),
});
