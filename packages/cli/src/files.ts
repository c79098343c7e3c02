import { readFileSync, statSync } from "node:fs";
import { refuse } from "./exit.ts";

const FILE_BYTES_MAX = 1024 * 1024;

/** Reads a small text file. `namedBy` is the key or flag that holds the path. */
export function readText(path: string, namedBy: string): string {
  let text: string;
  try {
    if (statSync(path).size > FILE_BYTES_MAX) throw new Error(`it is larger than ${FILE_BYTES_MAX} bytes`);
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    return refuse(`Cannot read ${namedBy} from ${path} (${(error as Error).message}). Check the path.`);
  }
  if (text.includes("\0")) refuse(`${path} (${namedBy}) is binary or UTF-16. Save it as UTF-8 text.`);
  return text;
}
