/** What the manual's fragments take for granted, beside the exports of `pocketzoo`. */
import assert from "node:assert/strict";
import type { StandardSchema } from "pocketzoo";
import { startTestEnsemble } from "pocketzoo/testing";

type Fenced = { fence: bigint; signal: AbortSignal };

const stop = new AbortController();

export const zoo = await startTestEnsemble();
export const zk = await zoo.connect();
export const shutdown = stop.signal;

/** A schema that accepts anything, with the type that Zod would give it. */
function anything<Value>(): StandardSchema<Value> {
  return { "~standard": { validate: (value) => ({ value: value as Value }) } };
}

export const z = {
  number: () => anything<number>(),
  object<Shape>(_shape: { [Key in keyof Shape]: StandardSchema<Shape[Key]> }) {
    return anything<Shape>();
  },
};

export async function settle({ fence, signal }: Fenced) {
  assert.equal(typeof fence, "bigint");
  assert.ok(signal instanceof AbortSignal);
}

/** Leads until the process is told to stop, which it is at once. */
export async function relay(options: Fenced) {
  await settle(options);
  stop.abort();
}

export const poll = (_partition: string, options: Fenced) => settle(options);
export const transfer = async (tokens: ReadonlyMap<string, bigint>) => assert.ok(tokens.size > 0);
export const send = async (_message: unknown, _options: { signal: AbortSignal }) => {};
export const search = async () => {};
export const rebuild = async () => {};
export const runExport = async () => {};
