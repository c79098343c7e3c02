import { setTimeout as sleep } from "node:timers/promises";

/** Only there to turn a hang into a failure with a name. */
export const PATIENCE_MS = 60_000;

/** Resolves with the first truthy result of `probe`, for states that no event announces. */
export async function until<Value>(what: string, probe: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(10);
  }
}
