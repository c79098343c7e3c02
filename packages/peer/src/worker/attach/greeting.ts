/** A relay's first bytes. They prove that it has the invitation's token, and choose the version of the messages. */

import { createHmac } from "node:crypto";
import { InvalidOptionError } from "@pocketzoo/utilities";
import type { AttachPoint } from "../options.ts";

export const TOKEN_BYTES = 32;
/** How long either side waits for the other's first bytes. */
export const GREETING_MS = 10_000;

/** Those that this release speaks, oldest first. */
export const ATTACH_VERSIONS = [1, 2] as const;
export type AttachVersion = (typeof ATTACH_VERSIONS)[number];

export interface RelayTarget extends AttachPoint {
  /** The host's. */
  readonly pid: number;
  readonly version: AttachVersion;
}

/** As long as the token. */
export function greetingOf(token: string, version: AttachVersion): Buffer {
  return version === 1 ? Buffer.from(token, "hex") : createHmac("sha256", token).update(`${version}`).digest();
}

export function hostLacksCall(pid: number): InvalidOptionError {
  return new InvalidOptionError(`Process ${pid} hosts the peer, and its release lacks this call. Upgrade it first.`);
}
