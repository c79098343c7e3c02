import { getProperties } from "properties-file";
import { wholeNumber } from "../command.ts";
import { refuse } from "../exit.ts";
import { readText } from "../files.ts";
import type { SystemProperty } from "./jvm/flags.ts";

export function readProperties(path: string, namedBy: string): Map<string, string> {
  const text = readText(path, namedBy);
  try {
    return new Map(Object.entries(getProperties(text)).map(([key, value]) => [key.trim(), value.trim()]));
  } catch {
    refuse(`${path} has a \\u that four hex digits do not follow. Write a backslash as \\\\.`);
  }
}

function refuseSpelling(written: string, key: string): never {
  return refuse(`${written} must be spelt ${key}: the case of a key matters.`);
}

/** Settings by key. It records which were read, so that none is ignored without a warning. */
export class Keys {
  /** The settings that come from JVM flags. */
  readonly flags: ReadonlyMap<string, SystemProperty>;
  readonly warnings: string[] = [];
  readonly #values: Map<string, string | undefined>;
  /** Each key, by its lower case. */
  readonly #spellings: Map<string, string>;
  readonly #asked = new Set<string>();

  /** As in ZooKeeper, a key in the file overrides a flag. */
  constructor(file: ReadonlyMap<string, string>, flags: ReadonlyMap<string, SystemProperty> = new Map()) {
    this.flags = new Map([...flags].filter(([key]) => !file.has(key)));
    this.#values = new Map([...[...this.flags].map(([key, { value }]) => [key, value] as const), ...file]);
    this.#spellings = new Map([...this.#values.keys()].map((key) => [key.toLowerCase(), key]));
  }

  /** The keys that nothing has asked for yet. */
  unread(): string[] {
    return [...this.#values.keys()].filter((key) => !this.#asked.has(key));
  }

  /** A key counts even if its value is empty. */
  has(key: string): boolean {
    return this.#values.has(key);
  }

  /** The unread keys of a family, such as `server.N`. */
  startingWith(prefix: string): string[] {
    const family = this.unread().filter((key) => key.toLowerCase().startsWith(prefix.toLowerCase()));
    const misspelt = family.find((key) => !key.startsWith(prefix));
    if (misspelt) refuseSpelling(misspelt, prefix + misspelt.slice(prefix.length));
    return family;
  }

  /** Warns of a setting that is accepted, but does not do all that it seems to. */
  warn(warning: string): void {
    this.warnings.push(warning);
  }

  /** An empty value counts as none. */
  text(key: string): string | undefined {
    this.#asked.add(key);
    const value = this.#values.get(key);
    if (value === undefined && this.#values.has(key)) {
      refuse(
        `The value of ${key} depends on a command, a condition, an unset variable or the choice of start script. ` +
          "Set it in zoo.cfg.",
      );
    }
    const misspelt = value === undefined && this.#spellings.get(key.toLowerCase());
    if (misspelt) refuseSpelling(misspelt, key);
    if (value?.includes("\ufffd")) refuse(`${key} is not UTF-8. Save the file as UTF-8, or use \\uXXXX escapes.`);
    return value || undefined;
  }

  /** A path, a host or a list: text in which a comment or quotes can only be a mistake. */
  plain(key: string): string | undefined {
    const value = this.text(key);
    if (value !== undefined && /\s#|^["']|\p{Cc}/u.test(value)) {
      refuse(
        `${key} is ${JSON.stringify(value)}. Use no quotes, give a comment its own line, and write a backslash as \\\\.`,
      );
    }
    return value;
  }

  list(key: string): string[] | undefined {
    return this.plain(key)?.match(/[^\s,]+/g) ?? undefined;
  }

  integer(key: string, min?: number, max?: number): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    return wholeNumber(key, /^0x[\da-f]+$/i.test(text) ? String(Number(text)) : text, min, max);
  }

  choice<const Choice extends string>(key: string, ...choices: Choice[]): Choice | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const choice = choices.find((each) => each.toLowerCase() === text.toLowerCase());
    return choice ?? refuse(`${key} is ${JSON.stringify(text)}, but must be ${choices.join(" or ")}.`);
  }

  flag(key: string, fallback = false): boolean {
    return (this.choice(key, "true", "false") ?? String(fallback)) === "true";
  }
}
