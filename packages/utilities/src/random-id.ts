/** A random integer in [2^51, 2^52), which leaves room to count on from it exactly. */
export function randomId(source: { randomBytes(length: number): Buffer }): number {
  return 2 ** 51 + source.randomBytes(6).readUIntBE(0, 6) * 8;
}
