/** What a directory's holder leaves for the others: how to attach, and a digest of each of its options. */
import { createHmac, randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { DataDirLockedError } from "@pocketzoo/replication";
import { isRecord } from "@pocketzoo/utilities";
import { ATTACH_VERSIONS, type AttachVersion, TOKEN_BYTES } from "../../worker/attach/greeting.ts";
import type { JoinOptions } from "../options.ts";

export interface Invitation {
  /** The oldest version of the messages that the holder speaks. */
  readonly version: number;
  /** Default: `version`. */
  readonly newestVersion?: number;
  readonly pid: number;
  readonly token: string;
  readonly digests: Readonly<Record<string, string>>;
}

/** The options that callers must agree on, each as text. */
export type SharedOptions = ReadonlyMap<string, string>;

export function sharedOptionsOf({ dataDir: _, logger: __, dataLogDir, ...rest }: JoinOptions): SharedOptions {
  const given = Object.entries({ ...rest, dataLogDir: dataLogDir && resolve(dataLogDir) });
  return new Map(given.flatMap(([name, value]) => (value === undefined ? [] : [[name, textOf(value)]])));
}

export function createInvitation(options: SharedOptions): Invitation {
  const token = randomBytes(TOKEN_BYTES).toString("hex");
  const versions = { version: Math.min(...ATTACH_VERSIONS), newestVersion: Math.max(...ATTACH_VERSIONS) };
  return { ...versions, pid: process.pid, token, digests: digestsOf(options, token) };
}

/** With the newest version that both sides speak. Undefined if its holder has gone meanwhile. */
export function readInvitation(path: string): (Invitation & { readonly commonVersion: AttachVersion }) | undefined {
  const refuse = (reason: string): never => {
    throw new DataDirLockedError(`${dirname(path)} is in use by ${reason}`);
  };
  try {
    const { uid } = statSync(path);
    if (uid !== (process.geteuid?.() ?? uid))
      refuse(`another user (uid ${uid}). Run as that user, or use another directory.`);
    const invitation: Invitation = JSON.parse(readFileSync(path, "utf8"));
    const { version, newestVersion = version } = invitation;
    const commonVersion = ATTACH_VERSIONS.findLast((each) => version <= each && each <= newestVersion);
    if (commonVersion) return { ...invitation, commonVersion };
    return refuse(
      `process ${invitation.pid}, whose release of Pocketzoo cannot share it with this one. Stop that process first.`,
    );
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export function differingOptions({ token, digests }: Invitation, options: SharedOptions): string[] {
  const own = digestsOf(options, token);
  return Object.keys({ ...digests, ...own }).filter((name) => digests[name] !== own[name]);
}

function digestsOf(options: SharedOptions, token: string): Record<string, string> {
  return Object.fromEntries(
    [...options].map(([name, text]) => [name, createHmac("sha256", token).update(text).digest("hex")]),
  );
}

/** Order does not count. Functions cannot be compared between processes, so any two count as the same. */
function textOf(value: unknown): string {
  if (typeof value === "function") return "function";
  if (value instanceof Uint8Array) return textOf(Buffer.from(value).toString());
  if (Array.isArray(value)) return `[${value.map(textOf).sort()}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  return textOf(Object.entries(value).flatMap(([key, each]) => (each === undefined ? [] : `${key}=${textOf(each)}`)));
}
