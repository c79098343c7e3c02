/** Reads the order of arrival from the names of sequential nodes. */

const DIGITS = 10;
const ZERO = 0x30;
/** Here Apache ZooKeeper's counter sticks or turns negative. */
const SEQUENCE_MAX = 2 ** 31 - 1;
const NEGATIVE_SEQUENCE = /-\d{9,10}$/;
export const WRAPPED = -1;
/** Markers and waiters that gave up leave gaps between neighbours' numbers, but seldom this many. */
const NEAR = 32;

/** The rest of the name as a number, or -1 if it is not all digits. */
function numberFrom(name: string, start: number): number {
  let value = 0;
  for (let at = start; at < name.length; at++) {
    const digit = name.charCodeAt(at) - ZERO;
    if (!(digit >= 0 && digit <= 9)) return -1;
    value = 10 * value + digit;
  }
  return value;
}

/** `name.endsWith(text, end)` as a loop that can be inlined. It runs for every name in a line that may be long. */
function endsAt(name: string, text: string, end: number): boolean {
  for (let back = 1; back <= text.length; back++) {
    if (name.charCodeAt(end - back) !== text.charCodeAt(text.length - back)) return false;
  }
  return true;
}

/** The number after one of `kinds` at the end of a name: `WRAPPED` if it no longer gives the order, undefined if absent. */
export function sequenceOf(name: string, kinds: readonly string[]): number | undefined {
  const start = name.length - DIGITS;
  const sequence = numberFrom(name, start);
  if (sequence >= 0) {
    for (const kind of kinds) if (endsAt(name, kind, start)) return sequence < SEQUENCE_MAX ? sequence | 0 : WRAPPED;
  }
  const sign = name.search(NEGATIVE_SEQUENCE);
  return sign >= 0 && kinds.some((kind) => endsAt(name, kind, sign)) ? WRAPPED : undefined;
}

/** `sequenceOf` for a name numbered just before `own`, and undefined for any other. Three digits rule out most. */
export function sequenceNear(own: number, name: string, kinds: readonly string[]): number | undefined {
  if ((own + 1000 - numberFrom(name, name.length - 3)) % 1000 > NEAR) return undefined;
  const sequence = sequenceOf(name, kinds) ?? WRAPPED;
  return sequence !== WRAPPED && sequence < own && sequence >= own - NEAR ? sequence : undefined;
}

export function isInLine(name: string, kinds: readonly string[]): boolean {
  return sequenceOf(name, kinds) !== undefined;
}

/**
 * Whether the numbers tell who came before `own` and who after. One that is far higher was probably given out before the
 * counter started again from zero.
 */
export function givesOrder(own: number, sequences: readonly (number | undefined)[]): boolean {
  const misleads = (other: number | undefined): boolean =>
    other !== undefined && (other === WRAPPED || other - own > SEQUENCE_MAX / 2);
  return own !== WRAPPED && !sequences.some(misleads);
}

/** For a name that is kept while waiting. It may be a slice of the whole listing, which it would then keep alive. */
export function detached(name: string): string {
  return Buffer.from(name).toString();
}
