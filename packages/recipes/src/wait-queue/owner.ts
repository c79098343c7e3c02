/**
 * Records who made a node, in its name. The data belongs to the `data` option, which other clients read as it is.
 *
 *   <random tag>[+<label>]@<host>:<pid>
 *
 * The label and the host are percent-encoded, and so is whatever Curator or kazoo would take for the mark of a recipe.
 */
import { hostname } from "node:os";
import { unescape as decode } from "node:querystring";
import type { Coordinator } from "../common/coordinator.ts";

export const LABEL_BYTES_MAX = 200;

const MARK_CHARACTER = /_|(?<=lock|latch|lease)-/g;
const OWNER = /(?:\+([^+@]*))?@([^@:]*):(\d+)/;
const THIS_PROCESS = formatProcess({ host: hostname(), pid: process.pid });

/** Each is undefined for a node of Curator, kazoo or release 0.1.0. */
export interface Owner {
  readonly host: string | undefined;
  readonly pid: number | undefined;
  readonly label: string | undefined;
}

function encode(text: string): string {
  // The round trip replaces lone surrogates, which cannot be encoded.
  const encoded = encodeURIComponent(Buffer.from(text).toString());
  return encoded.replace(MARK_CHARACTER, (character) => (character === "_" ? "%5F" : "%2D"));
}

function formatProcess({ host, pid }: { readonly host: string; readonly pid: number }): string {
  return `@${encode(host)}:${pid}`;
}

/** What follows the random tag in a node's name. */
export function formatOwner({ runtime }: Coordinator, label?: string): string {
  const process = runtime.process ? formatProcess(runtime.process) : THIS_PROCESS;
  return label ? `+${encode(label)}${process}` : process;
}

export function parseOwner(name: string): Owner {
  const [, label, host, pid] = OWNER.exec(name) ?? [];
  return { host: host && decode(host), pid: pid ? Number(pid) : undefined, label: label && decode(label) };
}
