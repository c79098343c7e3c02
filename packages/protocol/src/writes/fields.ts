/** Encodes the fields of requests that change the tree. */
import { checkInteger, flag, InvalidOptionError, integer, list, type Rules } from "@pocketzoo/utilities";
import { checkDataType, type Data } from "../arguments.ts";
import { requestTooLarge } from "../errors.ts";
import { ANY_VERSION, CreateMode, Opcode } from "../wire/opcodes.ts";
import { type Acl, writeAcl } from "../wire/records.ts";
import type { Writer } from "../wire/writer.ts";

/** What encoding needs to know about the sender. */
export interface WriteSettings {
  readonly defaultAcl: Acl;
  readonly requestBytesMax: number;
  /** Translates between the sender's paths and the server's, and throws on one that cannot be sent. */
  readonly chroot: {
    toServer(path: string): string;
    /** Translates a path that a sequence number will complete. */
    toServerPrefix(path: string): string;
    toClient(serverPath: string): string;
  };
}

export interface NodeOptions {
  /** The node is deleted when the session ends. */
  readonly ephemeral?: boolean | undefined;
  /** The server appends a rising ten-digit number to the name. */
  readonly sequential?: boolean | undefined;
  /** The node is deleted some time after its last child. */
  readonly container?: boolean | undefined;
  /** The node is deleted once it has been childless and unchanged for this long. At most 2^40 - 1. */
  readonly ttlMs?: number | undefined;
  /** Default: the client's `defaultAcl`. */
  readonly acl?: Acl | undefined;
}

const TTL_MS_MAX = 2 ** 40 - 1;

export const NODE_RULES: Rules<NodeOptions> = {
  ephemeral: flag,
  sequential: flag,
  container: flag,
  ttlMs: integer(1, TTL_MS_MAX),
  acl: list,
};

export function writeData(writer: Writer, data: Data | undefined, { requestBytesMax }: WriteSettings): void {
  const bytes = checkDataType(data ?? "");
  if (bytes.length > requestBytesMax) throw requestTooLarge(bytes.length, requestBytesMax);
  if (typeof bytes === "string") writer.string(bytes);
  else writer.buffer(bytes);
}

export function writeVersion(writer: Writer, version: number | undefined): void {
  writer.int(version === undefined ? ANY_VERSION : checkInteger("version", version, -(2 ** 31)));
}

/** Containers and TTL nodes have opcodes of their own; `plain` serves the rest. */
export function createOpcode(nodeOptions: NodeOptions, plain: Opcode): Opcode {
  if (nodeOptions.container) return Opcode.createContainer;
  return nodeOptions.ttlMs === undefined ? plain : Opcode.createTtl;
}

function createMode({ ephemeral, sequential, container, ttlMs }: NodeOptions): CreateMode {
  if (container ? ephemeral || sequential || ttlMs !== undefined : ephemeral && ttlMs !== undefined) {
    throw new InvalidOptionError("Choose one of ephemeral, container and ttlMs; a container cannot be sequential.");
  }
  if (container) return CreateMode.container;
  if (ttlMs !== undefined) return sequential ? CreateMode.sequentialTtl : CreateMode.ttl;
  if (ephemeral) return sequential ? CreateMode.ephemeralSequential : CreateMode.ephemeral;
  return sequential ? CreateMode.sequential : CreateMode.persistent;
}

export function serverPathToCreate(path: string, { sequential }: NodeOptions, { chroot }: WriteSettings): string {
  return sequential ? chroot.toServerPrefix(path) : chroot.toServer(path);
}

export function writeCreate(
  writer: Writer,
  serverPath: string,
  data: Data | undefined,
  nodeOptions: NodeOptions,
  settings: WriteSettings,
): void {
  writeData(writer.string(serverPath), data, settings);
  writeAcl(writer, nodeOptions.acl ?? settings.defaultAcl);
  writer.int(createMode(nodeOptions));
  if (nodeOptions.ttlMs !== undefined) writer.longFromNumber(nodeOptions.ttlMs);
}
