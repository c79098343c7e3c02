/** The parts that checks of options are built from. */
import { checkNames, typeOf } from "@pocketzoo/client";
import { InvalidOptionError } from "@pocketzoo/protocol";

/** Throws unless `value` suits the option `name`. Values are never quoted, since some are secret. */
export type Rule = (value: unknown, name: string) => void;
/** The compiler notices when `Options` gains or loses a key. */
export type Rules<Options> = Record<keyof Options, Rule>;

/** A value that is not of the given `type` is told so: "1" from the environment looks just like 1. */
export function must(be: string, holds: (value: unknown) => boolean, type?: "number" | "boolean" | "string"): Rule {
  return (value, name) => {
    if (holds(value)) return;
    const found = type && typeof value !== type ? `, but it is ${typeOf(value)}` : "";
    throw new InvalidOptionError(`${name} must be ${be}${found}.`);
  };
}

export function integer(min: number, max: number = 2 ** 31 - 1): Rule {
  return must(
    `a whole number from ${min} to ${max}`,
    (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
    "number",
  );
}

export function oneOf(...choices: string[]): Rule {
  return must(`one of "${choices.join('", "')}"`, (value) => choices.includes(value as string));
}

export const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
export const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const text: Rule = must("a string that is not empty", isText, "string");
export const flag: Rule = must("true or false", (value) => typeof value === "boolean", "boolean");
/** For a value that is judged where it is used. */
export const anything: Rule = () => {};

export function object(rules: Record<string, Rule>, ...required: string[]): Rule {
  const known = new Set(Object.keys(rules));
  return (value, name) => {
    checkNames(value, known, name);
    const prefix = name && `${name}.`;
    for (const [key, rule] of Object.entries(rules)) {
      const given = (value as Record<string, unknown>)[key];
      if (given !== undefined || required.includes(key)) rule(given, prefix + key);
    }
  };
}

/** Refuses anything but an object, a key without a rule, and a value that breaks its rule. */
export function validateOptions(options: unknown, rules: Record<string, Rule>): void {
  object(rules)(options, "");
}
