/** A misspelt option must not pass unnoticed: without its `version` or `ephemeral`, a write does something else. */
import { InvalidOptionError } from "@pocketzoo/protocol";
import type { WaitOptions } from "./waits.ts";

export type OptionNames = ReadonlySet<string>;

/** Takes a record, so that the compiler notices when `Options` gains or loses a key. */
export function namesOf<Options>(names: Record<keyof Options, true>): OptionNames {
  return new Set(Object.keys(names));
}

export const WAIT_NAMES: OptionNames = namesOf<WaitOptions>({ signal: true });

/** Names a value's type, and never the value, which may be a secret. */
export function typeOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value !== "object") return `a ${typeof value}`;
  if (Array.isArray(value)) return "a list";
  return value instanceof AbortSignal ? "an AbortSignal" : "an object";
}

function problemWith(options: unknown, known: OptionNames, parent = ""): InvalidOptionError | undefined {
  const type = typeOf(options);
  if (type !== "an object") {
    const subject = parent || "The options";
    return new InvalidOptionError(`${subject} must be an object, not ${type}. Pass { ${[...known].join(", ")} }.`);
  }
  for (const name of Object.keys(options as object)) {
    if (known.has(name)) continue;
    const quoted = JSON.stringify(parent ? `${parent}.${name}` : name);
    return new InvalidOptionError(`There is no option ${quoted}. The options are ${[...known].join(", ")}.`);
  }
  return undefined;
}

/** Throws unless `options` is an object with only known names. `parent` is the option that holds it, if any. */
export function checkNames(options: unknown, known: OptionNames, parent?: string): void {
  const problem = problemWith(options, known, parent);
  if (problem) throw problem;
}

const NO_OPTIONS = Object.freeze({});

/** `checkNames` for options that may be left out. Returns them, or an empty object. */
export function checkOptions<Options>(options: Options | undefined, known: OptionNames = WAIT_NAMES): Partial<Options> {
  if (options === undefined) return NO_OPTIONS;
  checkNames(options, known);
  return options as Options;
}

/** `checkOptions` for a method that must not throw: a rejection, or undefined if all is well. */
export function refusal(options: unknown, known: OptionNames = WAIT_NAMES): Promise<never> | undefined {
  const problem = options === undefined ? undefined : problemWith(options, known);
  return problem && Promise.reject(problem);
}
