import { isUtf8 } from "node:buffer";
import { hex } from "@pocketzoo/utilities";

/** Control characters, line separators and bidirectional overrides. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Escapes as JSON does, so JSON stays valid. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function asText(bytes: Buffer): { data: string; encoding: "utf8" | "base64" } {
  const encoding = isUtf8(bytes) ? "utf8" : "base64";
  return { data: bytes.toString(encoding), encoding };
}

export function toJsonLine(value: unknown): string {
  return JSON.stringify(value, (_, field) => (typeof field === "bigint" ? hex(field) : field));
}

export function writeLines(stream: NodeJS.WritableStream, lines: readonly string[]): void {
  stream.write(lines.map((line) => `${printable(line)}\n`).join(""));
}

/** Prints a result: `value` for programs, or `lines` for people. */
export function report({ json }: { json?: boolean | undefined }, value: unknown, lines: readonly string[]): void {
  writeLines(process.stdout, json ? [toJsonLine(value)] : lines);
}

/** Prints a note for people on stderr. */
export function printNote({ json }: { json?: boolean | undefined }, message: string): void {
  writeLines(process.stderr, [json ? toJsonLine({ message }) : message]);
}

export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = cells[0]?.map((_, at) => cells.reduce((width, row) => Math.max(width, row[at]?.length ?? 0), 0));
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths?.[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

/** A line for each field that has a value, with the names of nested fields joined by dots. */
export function fieldLines(fields: object): string[] {
  const rows = (name: string, value: unknown): string[][] => {
    if (value === undefined || value === null) return [];
    if (Array.isArray(value)) return [[name, value.join(",")]];
    if (typeof value !== "object") return [[name, typeof value === "bigint" ? hex(value) : String(value)]];
    return Object.entries(value).flatMap(([key, field]) => rows(name ? `${name}.${key}` : key, field));
  };
  return columns(rows("", fields));
}
