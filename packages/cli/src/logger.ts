import type { Logger } from "@pocketzoo/peer";
import { toJson, writeLines } from "./output.ts";

/** Writes a line per entry to stderr. */
export function stderrLogger(json: boolean): Logger {
  const at =
    (level: string) =>
    (fields: object, message: string): void => {
      const time = new Date().toISOString();
      const details = Object.keys(fields).length > 0 ? ` ${toJson(fields)}` : "";
      writeLines(process.stderr, [
        json ? toJson({ time, level, message, ...fields }) : `${time} ${level.toUpperCase()} ${message}${details}`,
      ]);
    };
  return { debug: () => {}, info: at("info"), warn: at("warn"), error: at("error") };
}
