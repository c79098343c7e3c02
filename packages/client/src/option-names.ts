/** A misspelt option must not pass unnoticed: without its `version` or `ephemeral`, a write does something else. */
import { InvalidOptionError } from "@pocketzoo/protocol";

export type OptionNames = ReadonlySet<string>;

/** Takes a record, so that the compiler notices when `Options` gains or loses a key. */
export function namesOf<Options>(names: Record<keyof Options, true>): OptionNames {
  return new Set(Object.keys(names));
}

function problemWith(options: unknown, known: OptionNames): InvalidOptionError | undefined {
  if (typeof options !== "object" || options === null) {
    const found = options === null ? "null" : `a ${typeof options}`;
    return new InvalidOptionError(`Options must be an object, not ${found}. Pass { ${[...known].join(", ")} }.`);
  }
  for (const name of Object.keys(options)) {
    if (known.has(name)) continue;
    return new InvalidOptionError(`There is no option ${JSON.stringify(name)} here. Use ${[...known].join(", ")}.`);
  }
  return undefined;
}

export function checkNames(options: unknown, known: OptionNames): void {
  const problem = problemWith(options, known);
  if (problem) throw problem;
}

/** `checkNames` for a method that must not throw: a rejection, or undefined if all is well. */
export function refusal(options: unknown, known: OptionNames): Promise<never> | undefined {
  const problem = options === undefined ? undefined : problemWith(options, known);
  return problem && Promise.reject(problem);
}
