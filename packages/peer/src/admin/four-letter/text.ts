/** What the four-letter commands' replies share. */
import type { HostFacts } from "../peer-view.ts";

/** The ZooKeeper release that a peer behaves as. Parsers demand a date of this shape, and our builds carry none. */
export const VERSION = "3.9.4-pocketzoo, built on 01/01/1970 00:00 UTC";

export function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}

export function pairs(facts: HostFacts, separator: string): string[] {
  return Object.entries(facts).map(([key, value]) => key + separator + printable(String(value)));
}

/** A watch's path is never validated. Unless it starts with a slash it is quoted, so that it passes for no heading. */
export function printablePath(path: string): string {
  return path.startsWith("/") ? printable(path) : `"${printable(path)}"`;
}

/** Escapes whatever could end a line or steer a terminal. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (unit) => `\\u{${unit.codePointAt(0)?.toString(16)}}`);
}
