/** Validation of the options that a single call takes. */
import { abortSignal, type Rule, type Rules, validateOptions } from "@pocketzoo/utilities";
import type { WaitOptions } from "./waits.ts";

export const WAIT_RULES: Rules<WaitOptions> = { signal: abortSignal };

const NO_OPTIONS = Object.freeze({});

/** Returns the options if they are valid, or an empty object if they were left out. */
export function checkOptions<Options>(
  options: Options | undefined,
  rules: Record<string, Rule> = WAIT_RULES,
): Partial<Options> {
  if (options === undefined) return NO_OPTIONS;
  validateOptions(options, rules);
  return options as Options;
}

/** `checkOptions` for a method that must not throw: a rejected promise, or undefined if the options are valid. */
export function rejectInvalid(options: unknown, rules?: Record<string, Rule>): Promise<never> | undefined {
  try {
    checkOptions(options, rules);
    return undefined;
  } catch (error) {
    return Promise.reject(error);
  }
}
