/** Tests of values that the compiler cannot vouch for: options, and what arrives from other peers. */

/** Whether a value has the right form. `must` turns a check into an option's rule. */
export type Check = (value: unknown) => boolean;

export const isCount: Check = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
export const isZxid: Check = (value) => typeof value === "bigint" && value >= 0n;
export const isString: Check = (value) => typeof value === "string";
export const isBoolean: Check = (value) => typeof value === "boolean";
export const isBytes: Check = (value) => value instanceof Uint8Array;
export const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
export const isTexts: Check = listOf(isText);
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function orNull(check: Check): Check {
  return (value) => value === null || check(value);
}

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

export function hasFields(shape: Record<string, Check>): Check {
  const checks = Object.entries(shape);
  return (value) =>
    typeof value === "object" &&
    value !== null &&
    checks.every(([name, check]) => check((value as Record<string, unknown>)[name]));
}
