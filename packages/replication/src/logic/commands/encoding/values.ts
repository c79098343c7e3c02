/**
 * Brings a value into a form that msgpackr gives back unchanged. What it would change travels as an escape:
 *
 *   ESCAPE + JSON      -0, the key `__proto__`, and text with a lone surrogate or a leading BOM or ESCAPE
 *   ESCAPE alone       as an element, a hole in an array; as a key, an object without a prototype
 */
import { isDeepStrictEqual, types } from "node:util";
import { Packr } from "msgpackr";

const ESCAPE = "\uffff";
const BYTE_ORDER_MARK = "\ufeff";

const TYPED_ARRAYS = [
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
];

/** Copies values. Instances become plain objects, arrays keep only their elements, and subclasses of the built-in types become those types. */
export class Escaper {
  hasEscaped = false;
  /** An escape stood for data that would change without it. */
  hasPreventedChange = false;
  hasNullPrototype = false;
  readonly #depthMax: number;
  #bytesMax = 0;
  /** The encoding takes at least this many. A shared part counts each time, and so does a hole. */
  #bytes = 0;

  constructor(depthMax: number) {
    this.#depthMax = depthMax;
  }

  /** Throws if the value could not come back equal, or as soon as it is sure to take more than `bytesMax`. */
  copy(value: unknown, bytesMax: number): unknown {
    this.#bytesMax = bytesMax;
    this.#bytes = 0;
    return this.#copy(value, 0);
  }

  #copy(value: unknown, depth: number): unknown {
    switch (typeof value) {
      case "string":
        this.#count(value.length);
        return this.#copyText(value, !survivesMsgpack(value));
      case "number":
        return Object.is(value, -0) ? this.#escape("-0") : value;
      case "object":
        if (depth >= this.#depthMax)
          throw new RangeError(`it holds itself, or is nested more than ${this.#depthMax} deep`);
        return value && this.#copyObject(value, depth + 1);
      case "function":
      case "symbol":
        throw new TypeError(`it holds a ${typeof value}`);
      default:
        return value;
    }
  }

  #copyObject(value: object, depth: number): unknown {
    if (Array.isArray(value)) return this.#copyElements(value, depth);
    if (Object.getPrototypeOf(value) === Object.prototype) return this.#copyProperties(value, depth);
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) this.#count(value.byteLength);
    if (Buffer.isBuffer(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
    // biome-ignore lint/style/noRestrictedGlobals: it reads no clock
    if (types.isDate(value)) return new Date(value.getTime());
    if (types.isSet(value)) return withSizeOf(value, new Set(this.#copyElements([...value], depth)));
    if (types.isMap(value)) {
      this.#count(value.size);
      const copy = new Map<unknown, unknown>();
      for (const [key, each] of value) copy.set(this.#copy(key, depth), this.#copy(each, depth));
      return withSizeOf(value, copy);
    }
    const type = typeNameOf(value);
    const TypedArray = types.isTypedArray(value) && TYPED_ARRAYS.find(({ name }) => name === type);
    if (TypedArray) return new (TypedArray as typeof Uint8Array)(value as Uint8Array);
    if (hasJsonForm(value)) return this.#copy(value.toJSON(), depth);
    if (type === "Object") return this.#copyProperties(value, depth);
    if (comesBackEqual(value)) return value;
    throw new TypeError(`it holds a value of type ${type} that would not come back equal`);
  }

  #copyElements(array: readonly unknown[], depth: number): unknown[] {
    this.#count(array.length);
    const copy: unknown[] = [];
    for (let at = 0; at < array.length; at++) {
      const element = array[at];
      copy.push(element === undefined && !(at in array) ? this.#escape("") : this.#copy(element, depth));
    }
    return copy;
  }

  #copyProperties(object: object, depth: number): object {
    const copy: Record<string, unknown> = {};
    const keys = Object.keys(object);
    this.#count(keys.length);
    for (const key of keys) {
      const name = this.#copyText(key, key === "__proto__" || !survivesMsgpack(key));
      copy[name] = this.#copy((object as typeof copy)[key], depth);
    }
    if (Object.getPrototypeOf(object) === null) {
      this.hasNullPrototype = true;
      copy[this.#escape("", false)] = null;
    }
    return copy;
  }

  #copyText(text: string, wouldChange: boolean): string {
    return wouldChange || text.charAt(0) === ESCAPE ? this.#escape(JSON.stringify(text), wouldChange) : text;
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > this.#bytesMax) throw tooLarge(this.#bytesMax);
  }

  #escape(json: string, wouldChange = true): string {
    this.hasEscaped = true;
    this.hasPreventedChange ||= wouldChange;
    return ESCAPE + json;
  }
}

/** Undoes an `Escaper`'s escapes, in a value that has just been decoded. */
export function unescaped(value: unknown): unknown {
  if (typeof value === "string") return value.startsWith(ESCAPE) ? JSON.parse(value.slice(1)) : value;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    for (const [at, element] of value.entries()) {
      if (element === ESCAPE) delete value[at];
      else value[at] = unescaped(element);
    }
    return value;
  }
  if (types.isSet(value)) return new Set([...value].map(unescaped));
  if (types.isMap(value)) return new Map([...value].map(([key, each]) => [unescaped(key), unescaped(each)]));
  if (typeNameOf(value) !== "Object") return value;
  const entries = Object.entries(value).filter(([key]) => key !== ESCAPE);
  const object = Object.fromEntries(entries.map(([key, each]) => [unescaped(key), unescaped(each)]));
  return ESCAPE in value ? Object.setPrototypeOf(object, null) : object;
}

/** "Object" for an instance of an ordinary class too. It is the same in every realm, as `instanceof` is not. */
export function typeNameOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function hasJsonForm(value: object): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown }).toJSON === "function";
}

export function tooLarge(bytesMax: number): RangeError {
  return new RangeError(`it takes more than the limit of ${bytesMax} bytes`);
}

function withSizeOf<Copy extends { size: number }>(original: { size: number }, copy: Copy): Copy {
  if (copy.size === original.size) return copy;
  throw new TypeError("it holds a Set or Map that has two keys with one JSON form");
}

function survivesMsgpack(text: string): boolean {
  return text.charAt(0) !== BYTE_ORDER_MARK && text.isWellFormed();
}

/** For the rarer built-in types, such as errors and regular expressions. */
function comesBackEqual(value: object): boolean {
  const packr = new Packr({ moreTypes: true });
  try {
    return isDeepStrictEqual(packr.unpack(packr.pack(value)), value);
  } catch {
    return false;
  }
}
