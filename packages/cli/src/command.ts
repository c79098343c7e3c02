import { parseArgs } from "node:util";
import { Exit, refuse } from "./exit.ts";
import { columns, writeLines } from "./output.ts";

interface Flag {
  readonly type: "string" | "boolean";
  readonly short?: string;
  readonly multiple?: boolean;
  /** What the help shows in place of the flag's value. */
  readonly value?: string;
  readonly help: string;
}

const COMMON_FLAGS = {
  json: { type: "boolean", help: "Print JSON, a value per line" },
  help: { type: "boolean", short: "h", help: "Show this help" },
} as const;

export type Values<Flags> = {
  readonly [Name in keyof Flags]?: Flags[Name] extends { type: "boolean" }
    ? boolean
    : Flags[Name] extends { multiple: true }
      ? string[]
      : string;
} & { readonly json?: boolean };

/** A name in brackets is optional. */
type Operands<Names> = { [At in keyof Names]: Names[At] extends `[${string}]` ? string | undefined : string };

interface Definition<Flags, Names> {
  readonly operands: Names;
  readonly flags: Flags;
  /** Lines of help that follow the summary. */
  readonly notes?: readonly string[];
  /** Resolves with the exit code. */
  run(values: Values<Flags>, ...operands: Operands<Names> & unknown[]): Promise<number>;
}

export type Command = (name: string, summary: string, args: string[]) => Promise<number>;

export function command<const Flags extends Record<string, Flag>, const Names extends readonly string[]>(
  definition: Definition<Flags, [...Names]>,
): Command {
  return async (name, summary, args) => {
    const { operands, notes = [] } = definition;
    const flags: Record<string, Flag> = { ...definition.flags, ...COMMON_FLAGS };
    const usage = ["Usage: pocketzoo", name, ...operands, "[options]"].join(" ");
    const { values, positionals } = parse(name, args, flags);
    if (values.help) {
      writeLines(process.stdout, [usage, "", `${summary}.`, ...notes, "", "Options:", ...flagLines(flags)]);
      return Exit.ok;
    }
    const missing = operands[positionals.length];
    if (missing && !missing.startsWith("[")) refuse(`${missing} is missing. ${usage}`);
    if (positionals.length > operands.length) refuse(`There are too many arguments. ${usage}`);
    return definition.run(values as Values<Flags>, ...(positionals as never));
  };
}

function parse(
  name: string,
  args: string[],
  options: Record<string, Flag>,
): { values: Record<string, unknown>; positionals: string[] } {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    const { message } = error as Error;
    const [, unknown] = /^Unknown option '(.*?)'/s.exec(message) ?? [];
    const hint = unknown?.startsWith("--") ? "" : ' An argument that starts with "-" goes after "--".';
    const problem = unknown ? `There is no option ${unknown}.${hint}` : message.replaceAll("\n", " ");
    return refuse(`${problem} (See "pocketzoo ${name} --help".)`);
  }
}

function flagLines(flags: Record<string, Flag>): string[] {
  return columns(
    Object.entries(flags).map(([name, { short, value = "", help }]) => [
      `  ${short ? `-${short},` : "   "} --${name} ${value}`,
      help,
    ]),
  );
}

/** Reads a whole number in decimal. */
export function wholeNumber(name: string, text: string, min: number = 0, max: number = 2 ** 31 - 1): number {
  const value = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max) return value;
  return refuse(`${name} is ${JSON.stringify(text)}, but must be a whole number from ${min} to ${max}.`);
}

export function optionalNumber(name: string, text: string | undefined, min?: number, max?: number): number | undefined {
  return text === undefined ? undefined : wholeNumber(name, text, min, max);
}
