import { hex } from "@pocketzoo/utilities";
export interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string | Buffer;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Becomes a reply with this status, and the message as its text. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function textReply(status: number, message: string): Reply {
  return { status, type: "text/plain; charset=utf-8", body: `${message}\n` };
}

/** A value before `json` has turned its bigints into text. */
export type Unencoded<Value> = Value extends string
  ? Value | bigint
  : Value extends object
    ? { readonly [Key in keyof Value]: Unencoded<Value[Key]> }
    : Value;

/** Zxids and session ids go out in hexadecimal, as ZooKeeper prints them. The copy drops a status's own `toJSON`. */
export function json<Value extends object>(value: Unencoded<Value>): Reply {
  const body = JSON.stringify(structuredClone(value), (_, field: unknown) =>
    typeof field === "bigint" ? hex(field) : field,
  );
  return { status: 200, type: "application/json", body };
}
