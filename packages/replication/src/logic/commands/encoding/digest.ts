/** Sums up what `apply` gave, in a number that the log stores. Equal values have equal digests, in any order of keys. */
import { types } from "node:util";
import { crc32 } from "node:zlib";
import { VALUE_DEPTH_MAX } from "./formats.ts";
import { hasJsonForm, typeNameOf } from "./values.ts";

/** The result cannot be encoded, or holds a large object that was returned before. It agrees with any other result. */
const NOT_COMPARED = 0;
export const REFUSED = 1;
const NO_RESULT = 2;
const UNDEFINED_HASH = mix(10, 0);

/** An object of more values is large. 64 characters or bytes count as one value. */
const SMALL_VALUES_MAX = 1000;
/**
 * Objects that were large or could not be compared. `apply` often returns its whole state by accident, which must not
 * be walked for each command.
 */
const walkedOnce = new WeakSet<object>();

export interface ResultSummary {
  readonly digest: number;
  /** It was walked whole, and is not large. */
  readonly isSmall: boolean;
}

export function summaryOf(result: unknown): ResultSummary {
  if (result === undefined) return { digest: NO_RESULT, isSmall: true };
  return new Walk().summarize(result);
}

export function digestsAgree(a: number, b: number): boolean {
  return a === b || (a !== REFUSED && b !== REFUSED && (a === NOT_COMPARED || b === NOT_COMPARED));
}

class Walk {
  #hasGivenUp = false;
  #valueCount = 0;
  readonly #ancestors: object[] = [];

  summarize(result: unknown): ResultSummary {
    try {
      const hash = this.#hash(result);
      // A snapshot turns an instance whose JSON form is undefined into no result.
      const digest = hash === UNDEFINED_HASH ? NO_RESULT : NO_RESULT + 1 + (hash >>> 3);
      if (!this.#hasGivenUp) return { digest, isSmall: this.#valueCount <= SMALL_VALUES_MAX };
    } catch {
      for (const object of this.#ancestors) walkedOnce.add(object);
    }
    return { digest: NOT_COMPARED, isSmall: false };
  }

  #hash(value: unknown): number {
    this.#valueCount++;
    if (value === undefined) return UNDEFINED_HASH;
    if (typeof value === "number" && (value | 0) === value) return mix(1, value);
    if (typeof value === "string") return this.#hashText(2, value);
    if (typeof value === "function" || typeof value === "symbol") return this.#giveUp();
    if (typeof value !== "object" || value === null) return this.#hashText(3, String(value));
    const isEndless = this.#ancestors.length >= VALUE_DEPTH_MAX || this.#ancestors.includes(value);
    if (isEndless || walkedOnce.has(value)) return this.#giveUp();
    const countBefore = this.#valueCount;
    this.#ancestors.push(value);
    const hash = this.#hashObject(value);
    this.#ancestors.pop();
    if (this.#hasGivenUp || this.#valueCount - countBefore > SMALL_VALUES_MAX) walkedOnce.add(value);
    return hash;
  }

  #hashObject(value: object): number {
    if (Array.isArray(value)) return this.#fold(4, value, (hash, each) => mix(hash, this.#hash(each)));
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      if (types.isSet(value)) return this.#fold(5, value, (hash, each) => (hash + this.#hash(each)) | 0);
      if (types.isMap(value)) return this.#fold(6, value, (hash, entry) => (hash + this.#hash(entry)) | 0);
      if (types.isDate(value)) return mix(7, this.#hash(value.getTime()));
      if (ArrayBuffer.isView(value)) return this.#hashBytes(value as Uint8Array);
      // An error's JSON form often holds its stack, which differs on replay.
      if (types.isNativeError(value)) return this.#giveUp();
      if (hasJsonForm(value)) return this.#hash(value.toJSON());
      if (typeNameOf(value) !== "Object") return this.#giveUp();
    }
    const hashProperty = (key: string): number => mix(this.#hashText(8, key), this.#hash(value[key as keyof object]));
    return this.#fold(9, Object.keys(value), (hash, key) => (hash + hashProperty(key)) | 0);
  }

  #fold<Item>(seed: number, items: Iterable<Item>, add: (hash: number, item: Item) => number): number {
    let hash = seed;
    for (const item of items) {
      if (this.#hasGivenUp) break;
      hash = add(hash, item);
    }
    return mix(seed, hash);
  }

  #hashText(seed: number, text: string): number {
    this.#countLength(text.length);
    let hash = seed;
    for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
    return hash;
  }

  #hashBytes(bytes: Uint8Array): number {
    this.#countLength(bytes.byteLength);
    return crc32(bytes);
  }

  #countLength(length: number): void {
    this.#valueCount += Math.floor(length / 64);
  }

  #giveUp(): number {
    this.#hasGivenUp = true;
    return 0;
  }
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x01000193) ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}
