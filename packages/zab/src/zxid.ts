/** A 32-bit epoch above a 32-bit counter. Each epoch counts from 1, without gaps. */
export type Zxid = bigint;

export const COUNTER_MAX = 0xffff_ffff;

export function makeZxid(epoch: number, counter: number): Zxid {
  return (BigInt(epoch) << 32n) | BigInt(counter);
}

export function epochOf(zxid: Zxid): number {
  return Number(zxid >> 32n);
}

export function counterOf(zxid: Zxid): number {
  return Number(zxid & 0xffff_ffffn);
}

export interface ZxidParts {
  readonly epoch: number;
  readonly counter: number;
}

export function partsOf(zxid: Zxid): ZxidParts {
  return { epoch: epochOf(zxid), counter: counterOf(zxid) };
}

/** The counter that comes next in `epoch`, for a history that ends at `last`. */
export function counterAfter(last: Zxid, epoch: number): number {
  return epochOf(last) === epoch ? counterOf(last) + 1 : 1;
}

const START_OF_2027_MS = 1_798_761_600_000;
/** Clients read a zxid as signed, and elections need epochs above the founding's. */
const CLOCK_EPOCH_MAX = 2 ** 31 - 2 ** 24;

/** For a new ensemble. Only the clock can put its zxids above those of one that left no trace. */
export function epochAt(wallMs: number): number {
  return Math.min(Math.max(0, Math.floor((wallMs - START_OF_2027_MS) / 1000)), CLOCK_EPOCH_MAX);
}

export function earlier(a: Zxid, b: Zxid): Zxid {
  return b - a > 0n ? a : b;
}

export function formatZxid(zxid: Zxid): string {
  return `0x${zxid.toString(16)}`;
}

/** How good a history is. The epoch is the peer's `currentEpoch`, never the zxid's own. */
export interface Position {
  readonly currentEpoch: number;
  readonly lastZxid: Zxid;
}

export function comparePositions(a: Position, b: Position): number {
  return a.currentEpoch - b.currentEpoch || Number(a.lastZxid - b.lastZxid);
}
