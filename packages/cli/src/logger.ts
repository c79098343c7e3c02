import type { Logger } from "@pocketzoo/peer";
import { toJsonLine, writeLines } from "./output.ts";

/** Writes a line per entry to stderr. */
export function stderrLogger(json: boolean): Logger {
  const at =
    (level: string) =>
    (fields: object, message: string): void => {
      const time = new Date().toISOString();
      const details = Object.keys(fields).length > 0 ? ` ${toJsonLine(fields)}` : "";
      writeLines(process.stderr, [
        json ? toJsonLine({ time, level, message, ...fields }) : `${time} ${level.toUpperCase()} ${message}${details}`,
      ]);
    };
  return { debug: () => {}, info: at("info"), warn: at("warn"), error: at("error") };
}
