export const RETRY_MS = 50;

/** Blocks the thread between two attempts at a synchronous call. */
export function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
}
