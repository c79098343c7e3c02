/** A broken invariant is a bug. The peer must stop rather than act on what it believes. */
export function invariant(holds: unknown, statement: string): asserts holds {
  if (!holds) throw new Error(`Broken invariant: ${statement}.`);
}
