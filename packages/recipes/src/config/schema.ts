import { InvalidOptionError } from "@pocketzoo/utilities";
import { InvalidValueError } from "../errors.ts";

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type ValidationResult<Value> =
  { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of the Standard Schema interface that validation needs. Zod, Valibot and ArkType all have it. */
export interface StandardSchema<Input = unknown, Value = Input> {
  readonly "~standard": {
    readonly validate: (value: unknown) => ValidationResult<Value> | Promise<ValidationResult<Value>>;
    readonly types?: { readonly input: Input; readonly output: Value } | undefined;
  };
}

const ISSUES_SHOWN_MAX = 5;

function describe({ message, path = [] }: Issue): string {
  const keys = path.map((step) => String(typeof step === "object" ? step.key : step));
  return JSON.stringify(keys.length > 0 ? `${keys.join(".")}: ${message}` : message);
}

export function checkSchema(schema: StandardSchema | undefined): void {
  if (schema === undefined || typeof schema?.["~standard"]?.validate === "function") return;
  throw new InvalidOptionError("schema must be a Standard Schema, such as one made with Zod, Valibot or ArkType.");
}

export async function validate<Value>(
  schema: StandardSchema<unknown, Value> | undefined,
  input: unknown,
): Promise<Value> {
  if (schema === undefined) return input as Value;
  const result = await schema["~standard"].validate(input);
  if (result.issues === undefined) return result.value;
  const issues = result.issues.slice(0, ISSUES_SHOWN_MAX).map(describe).join(", ");
  throw new InvalidValueError(`The value does not match its schema: ${issues}. Store one that does.`);
}
