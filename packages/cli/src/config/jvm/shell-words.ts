/** Expands the words of a parsed shell script. It runs nothing. */
import type { ArrayValue, ParameterExpansionPart, Word, WordPart } from "unbash";

/** Stands for text that only running the script would give. No file or variable can hold this character. */
export const UNKNOWN = "\0";

/** Every text that a word or variable may have, depending on which branches of the script run. */
export type Alternatives = readonly string[];

export interface Variables {
  get(name: string): Alternatives | undefined;
  /** What `$name` gives. The variable need not be set. */
  expand(name: string): Alternatives;
  set(name: string, values: Alternatives): void;
}

const VALUES_MAX = 256;
const VALUE_LENGTH_MAX = 64 * 1024;
/** The shell joins a name across a continuation line, and the parser does not. */
const NAME_ACROSS_LINES = /\$\w*(\\\n)+\w/;

export function concat(heads: Alternatives, tails: Alternatives): Alternatives {
  const values = heads.length * tails.length > VALUES_MAX ? [] : heads.flatMap((a) => tails.map((b) => a + b));
  const isTooLarge = values.length === 0 || values.some(({ length }) => length > VALUE_LENGTH_MAX);
  return isTooLarge ? [UNKNOWN] : values;
}

/** An array becomes its elements with spaces between them, which is how a command line gets it. */
export function expandWord(word: Word | ArrayValue, variables: Variables): Alternatives {
  if (word.type === "ArrayValue") {
    return word.elements.reduce<Alternatives>(
      (values, element) => concat(concat(values, [" "]), expandWord(element, variables)),
      [""],
    );
  }
  const values = expandParts(word, variables);
  if (NAME_ACROSS_LINES.test(word.text)) return [UNKNOWN];
  if (!word.text.startsWith("~/")) return values;
  const afterTilde = values.map((value) => value.replace(/^~/, ""));
  return concat(variables.expand("HOME"), afterTilde);
}

function expandParts(
  { parts, value = "" }: Partial<Pick<Word, "parts" | "value">>,
  variables: Variables,
): Alternatives {
  return parts?.map((part) => expandPart(part, variables)).reduce(concat, [""]) ?? [value];
}

function expandPart(part: WordPart, variables: Variables): Alternatives {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "DoubleQuoted":
      return expandParts(part, variables);
    case "SimpleExpansion":
      return variables.expand(part.text.slice(1));
    case "ParameterExpansion":
      return expandParameter(part, variables);
    case "Glob":
      return [/[$`"'\\]/.test(part.text) ? UNKNOWN : part.text];
    default:
      return [UNKNOWN];
  }
}

function expandParameter(part: ParameterExpansionPart, variables: Variables): Alternatives {
  const { parameter: name, prefix, index, operation } = part;
  if (prefix || !/^[A-Za-z_]/.test(name) || (index && !/^[@*]$/.test(index.text))) return [UNKNOWN];
  if (!operation) return variables.expand(name);
  if (operation.type !== "Default") return [UNKNOWN];
  const { operator } = operation;
  const operand = expandParts(operation.operand, variables);
  const values = (variables.get(name) ?? [undefined]).flatMap((value) => {
    const isSet = value !== undefined && (value !== "" || !operator.startsWith(":"));
    if (operator.endsWith("+")) return value?.includes(UNKNOWN) ? [UNKNOWN] : isSet ? operand : [""];
    if (isSet) return [value];
    return operator.endsWith("?") ? [UNKNOWN] : operand;
  });
  if (operator.endsWith("=")) variables.set(name, values);
  return values;
}
