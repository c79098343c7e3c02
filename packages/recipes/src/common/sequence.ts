/** Reads the order of arrival from the names of sequential nodes. */

const SEQUENCE_DIGITS = 10;
/** Stands for a number that says nothing about order, because the parent's counter has overflowed. */
export const WRAPPED = -1;

/** Here Apache ZooKeeper's counter sticks or turns negative. */
const SEQUENCE_MAX = 2 ** 31 - 1;
const NEGATIVE_SEQUENCE = /-\d{9,10}$/;
const ZERO = 0x30;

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

export interface SequentialName {
  readonly name: string;
  /** The text just before the number, such as `lock-`. */
  readonly kind: string;
  readonly sequence: number;
}

/** Undefined unless the name ends with one of `kinds` and a sequence number. */
export function parseName(name: string, kinds: readonly string[]): SequentialName | undefined {
  const start = name.length - SEQUENCE_DIGITS;
  const sequence = numberFrom(name, start);
  if (sequence >= 0) {
    for (const kind of kinds) {
      if (name.endsWith(kind, start)) return { name, kind, sequence: sequence < SEQUENCE_MAX ? sequence | 0 : WRAPPED };
    }
  }
  const sign = name.search(NEGATIVE_SEQUENCE);
  const kind = kinds.find((each) => name.endsWith(each, sign));
  return kind === undefined ? undefined : { name, kind, sequence: WRAPPED };
}

/** As a server writes it: the sign of a negative number counts towards the width. */
export function formatSequence(sequence: number): string {
  if (sequence < 0) return `-${String(-sequence).padStart(SEQUENCE_DIGITS - 1, "0")}`;
  return String(sequence).padStart(SEQUENCE_DIGITS, "0");
}

export function bySequence(a: SequentialName, b: SequentialName): number {
  return a.sequence - b.sequence;
}

/**
 * Whether names sorted `bySequence` are in order of arrival. A number far above the others was probably given out before
 * the counter started again from zero.
 */
export function isArrivalOrder(sorted: readonly SequentialName[]): boolean {
  const span = (sorted.at(-1)?.sequence ?? 0) - (sorted[0]?.sequence ?? 0);
  return (
    span <= SEQUENCE_MAX / 2 && sorted.every(({ sequence }, at) => sequence > (sorted[at - 1]?.sequence ?? WRAPPED))
  );
}

/** Copies a name that is kept while waiting. It may be a slice of the whole listing, which it would keep in memory. */
export function detached(name: string): string {
  return Buffer.from(name).toString();
}
