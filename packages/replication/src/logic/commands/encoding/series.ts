import { Packr } from "msgpackr";
import { Escaper, tooLarge, unescaped } from "./values.ts";

/** Opens a series that has escapes. It is a msgpack extension that nothing else writes. */
const ESCAPED = Buffer.of(0xd4, 0x1e, 0);

/** A series of values in msgpack. Each shape of object is described once in a series, where it first occurs. */
export class SeriesWriter {
  readonly #escaper: Escaper;
  #packr = newPackr();
  #parts: Uint8Array[] = [];
  #bytes = 0;

  constructor(depthMax: number) {
    this.#escaper = new Escaper(depthMax);
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** Throws, and adds nothing, if the value could not come back equal or takes more than `bytesMax`. */
  add(value: unknown, bytesMax: number = Number.POSITIVE_INFINITY): void {
    try {
      const part = this.#packr.pack(this.#escaper.copy(value, bytesMax));
      if (part.length > bytesMax) throw tooLarge(bytesMax);
      this.#parts.push(part);
      this.#bytes += part.length;
    } catch (error) {
      // The value may have been the first of its shape.
      this.#packr = newPackr();
      throw error;
    }
  }

  /** Ends the series, and starts another. */
  take(): Buffer {
    const series = Buffer.concat(this.#escaper.hasEscaped && this.#bytes > 0 ? [ESCAPED, ...this.#parts] : this.#parts);
    Object.assign(this.#packr, { structures: [] });
    this.#escaper.hasEscaped = false;
    this.#parts = [];
    this.#bytes = 0;
    return series;
  }
}

export function readSeries(series: Uint8Array): unknown[] {
  if (series.length === 0) return [];
  const packr = newPackr();
  const escaped = after(ESCAPED, series);
  return escaped ? packr.unpackMultiple(escaped).map(unescaped) : packr.unpackMultiple(series);
}

/**
 * For a peer of format version 2, which knows no escapes. `leftOut` has the places of the values that it would change.
 * An object without a prototype gains one. In a command it does so on every replica; in a state, on that peer alone.
 */
export function withoutEscapes(
  series: Uint8Array,
  content: "commands" | "state" = "commands",
): { readonly series: Uint8Array; readonly leftOut: number[] } {
  const leftOut: number[] = [];
  if (!after(ESCAPED, series)) return { series, leftOut };
  const packr = newPackr();
  const parts: Uint8Array[] = [];
  for (const [at, value] of readSeries(series).entries()) {
    const escaper = new Escaper(Number.POSITIVE_INFINITY);
    escaper.copy(value, Number.POSITIVE_INFINITY);
    if (escaper.hasPreventedChange || (escaper.hasNullPrototype && content === "state")) leftOut.push(at);
    else parts.push(packr.pack(value));
  }
  return { series: Buffer.concat(parts), leftOut };
}

/** What follows the prefix, if the bytes start with it. */
export function after(prefix: Uint8Array, bytes: Uint8Array): Uint8Array | undefined {
  return prefix.every((byte, at) => bytes[at] === byte) ? bytes.subarray(prefix.length) : undefined;
}

/** A decoded value shares no memory with the log, so the application may keep it or change it. */
function newPackr(): Packr {
  return new Packr({ moreTypes: true, copyBuffers: true, sequential: true, useToJSON: false });
}
