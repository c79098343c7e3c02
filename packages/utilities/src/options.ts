/**
 * Validation of options, for every package. An unknown name is an error: without its `version` or `ephemeral`, a write
 * does something else. Messages show no value but a number, since some values are secret.
 */
import { type Check, isBoolean, isRecord, isString, isText } from "./checks.ts";
import { InvalidOptionError } from "./errors.ts";

/** Throws an `InvalidOptionError` unless `value` suits the option `name`. */
export type Rule = (value: unknown, name: string) => void;
/** One rule for each key, so that the compiler notices when `Options` gains or loses one. */
export type Rules<Options> = Record<keyof Options, Rule>;

type TypeName = `a ${"bigint" | "boolean" | "function" | "list" | "number" | "string"}` | "an AbortSignal";

const INT_MAX = 2 ** 31 - 1;

/** Names a value's type for a message. */
export function typeOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value !== "object") return `a ${typeof value}`;
  if (Array.isArray(value)) return "a list";
  return value instanceof AbortSignal ? "an AbortSignal" : "an object";
}

/** The message names the type of a value that is not of the given `type`: "1" from the environment looks like 1. */
export function must(be: string, holds: Check, type?: TypeName): Rule {
  return (value, name) => {
    if (holds(value)) return;
    const found = type && typeOf(value) !== type ? `, but it is ${typeOf(value)}` : "";
    throw new InvalidOptionError(`${name} must be ${be}${found}.`);
  };
}

/** Returns `value` if it is a whole number in the range. */
export function checkInteger(name: string, value: unknown, min: number, max: number = INT_MAX): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  const found = typeof value === "number" ? value : typeOf(value);
  throw new InvalidOptionError(`${name} must be a whole number from ${min} to ${max}, but it is ${found}.`);
}

export function integer(min: number, max?: number): Rule {
  return (value, name) => checkInteger(name, value, min, max);
}

export function oneOf(...choices: (string | boolean)[]): Rule {
  const listed = choices.map((choice) => JSON.stringify(choice)).join(", ");
  return must(`one of ${listed}`, (value) => choices.includes(value as string));
}

export const text: Rule = must("a string that is not empty", isText, "a string");
export const string: Rule = must("a string", isString, "a string");
export const callable: Rule = must("a function", (value) => typeof value === "function", "a function");
export const flag: Rule = must("true or false", isBoolean, "a boolean");
export const list: Rule = must("a list", Array.isArray, "a list");
export const abortSignal: Rule = must(
  "an AbortSignal",
  (value) => isRecord(value) && typeof value.addEventListener === "function",
  "an AbortSignal",
);
/** A duration in milliseconds, or `Infinity`. */
export const timeout: Rule = (value, name) => value === Number.POSITIVE_INFINITY || checkInteger(name, value, 1);
/** The rule for a value that is checked where it is used. */
export const anything: Rule = () => {};

/** Refuses anything but an object, a key that has no rule, and a value that breaks its rule. Undefined means absent. */
export function validateOptions(options: unknown, rules: Record<string, Rule>, parent = ""): void {
  const type = typeOf(options);
  if (type !== "an object") {
    const subject = parent || "The options";
    throw new InvalidOptionError(`${subject} must be an object, not ${type}. Pass { ${namesIn(rules)} }.`);
  }
  const prefix = parent && `${parent}.`;
  for (const key of Object.keys(options as object)) {
    if (Object.hasOwn(rules, key)) continue;
    throw new InvalidOptionError(
      `There is no option ${JSON.stringify(prefix + key)}. The options are ${namesIn(rules)}.`,
    );
  }
  for (const key in rules) {
    const value = (options as Record<string, unknown>)[key];
    if (value !== undefined) rules[key]?.(value, prefix + key);
  }
}

/** A list whose items all follow one rule. */
export function each(item: Rule): Rule {
  return (value, name) => {
    list(value, name);
    for (const [index, element] of (value as unknown[]).entries()) item(element, `${name}[${index}]`);
  };
}

/** An option that holds options. */
export function object(rules: Record<string, Rule>, ...required: string[]): Rule {
  return (value, name) => {
    validateOptions(value, rules, name);
    for (const key of required) {
      if ((value as Record<string, unknown>)[key] === undefined) rules[key]?.(undefined, name ? `${name}.${key}` : key);
    }
  };
}

function namesIn(rules: Record<string, Rule>): string {
  return Object.keys(rules).join(", ");
}

export function requireOption(holds: unknown, problem: string): asserts holds {
  if (!holds) throw new InvalidOptionError(problem);
}
