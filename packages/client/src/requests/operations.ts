import {
  type Acl,
  CONFIG_PATH,
  type Data,
  ErrorCode,
  type Identity,
  type NodeOptions,
  Opcode,
  type Reader,
  readAcl,
  readStat,
  readStrings,
  type Stat,
  serverPathToCreate,
  WatcherType,
  type Writer,
  writeAcl,
  writeCreate,
  writeData,
  writeVersion,
} from "@pocketzoo/protocol";
import { ignore } from "@pocketzoo/utilities";
import type { ClientSettings } from "../options.ts";
import { type NodeData, readNames, readNode, readPath } from "./fields.ts";
import type { RequestType } from "./request-type.ts";

function writePath(writer: Writer, path: string, _: unknown, { chroot }: ClientSettings): void {
  writer.string(chroot.toServer(path));
}

function writeWatchedPath(writer: Writer, path: string, watch: boolean, { chroot }: ClientSettings): void {
  writer.string(chroot.toServer(path)).bool(watch);
}

/** A read whose argument says whether to leave a watch. */
export type WatchingRead<Result> = RequestType<boolean, Result>;

export const GET: WatchingRead<NodeData> = {
  opcode: Opcode.getData,
  hasUnknownCost: true,
  encode: writeWatchedPath,
  decode: readNode,
};

export const GET_CONFIG: WatchingRead<NodeData> = {
  opcode: Opcode.getData,
  hasUnknownCost: true,
  encode: (writer, _, watch) => writer.string(CONFIG_PATH).bool(watch),
  decode: readNode,
};

export const EXISTS: WatchingRead<Stat | null> = {
  opcode: Opcode.exists,
  errorAsResult: { code: ErrorCode.noNode, result: null },
  encode: writeWatchedPath,
  decode: readStat,
};

export const CHILDREN: WatchingRead<string[]> = {
  opcode: Opcode.getChildren,
  hasUnknownCost: true,
  encode: writeWatchedPath,
  decode: readNames,
};

export const CHILDREN_WITH_STAT: WatchingRead<{ children: string[]; stat: Stat }> = {
  opcode: Opcode.getChildren2,
  hasUnknownCost: true,
  encode: writeWatchedPath,
  decode: (reader) => ({ children: readNames(reader), stat: readStat(reader) }),
};

export interface CreateArguments {
  readonly data: Data | undefined;
  readonly nodeOptions: NodeOptions;
}

export interface CreatedNode {
  path: string;
  stat: Stat;
}

/** One type for each opcode that can create a node. */
export type CreateTypes<Result> = Record<number, RequestType<CreateArguments, Result>>;

function createTypes<Result>(decode: (reader: Reader, settings: ClientSettings) => Result): CreateTypes<Result> {
  const opcodes = [Opcode.create, Opcode.create2, Opcode.createContainer, Opcode.createTtl];
  const typeFor = (opcode: Opcode): RequestType<CreateArguments, Result> => ({
    opcode,
    commits: true,
    encode: (writer, path, { data, nodeOptions }, settings) =>
      writeCreate(writer, serverPathToCreate(path, nodeOptions, settings), data, nodeOptions, settings),
    decode: (reader, _, settings) => decode(reader, settings),
  });
  return Object.fromEntries(opcodes.map((opcode) => [opcode, typeFor(opcode)]));
}

export const CREATE: CreateTypes<string> = createTypes(readPath);

export const CREATE_WITH_STAT: CreateTypes<CreatedNode> = createTypes((reader, settings) => ({
  path: readPath(reader, settings),
  stat: readStat(reader),
}));

/** Takes a server path, since the chroot itself may be among the missing parents. */
export function createParent(container: boolean): RequestType<undefined, void> {
  return {
    opcode: container ? Opcode.createContainer : Opcode.create,
    errorAsResult: { code: ErrorCode.nodeExists, result: undefined },
    encode: (writer, serverPath, _, settings) => writeCreate(writer, serverPath, "", { container }, settings),
    decode: ignore,
  };
}

export const SET: RequestType<{ data: Data; version: number | undefined }, Stat> = {
  opcode: Opcode.setData,
  commits: true,
  encode(writer, path, { data, version }, settings) {
    writeData(writer.string(settings.chroot.toServer(path)), data, settings);
    writeVersion(writer, version);
  },
  decode: readStat,
};

export const DELETE: RequestType<number | undefined, void> = {
  opcode: Opcode.delete,
  commits: true,
  encode: (writer, path, version, { chroot }) => writeVersion(writer.string(chroot.toServer(path)), version),
  decode: ignore,
};

export const SYNC: RequestType<undefined, void> = { opcode: Opcode.sync, encode: writePath, decode: ignore };

export const GET_ACL: RequestType<undefined, { acl: Acl; stat: Stat }> = {
  opcode: Opcode.getAcl,
  hasUnknownCost: true,
  encode: writePath,
  decode: (reader) => ({ acl: readAcl(reader), stat: readStat(reader) }),
};

export const SET_ACL: RequestType<{ acl: Acl; version: number | undefined }, Stat> = {
  opcode: Opcode.setAcl,
  encode(writer, path, { acl, version }, { chroot }) {
    writeAcl(writer.string(chroot.toServer(path)), acl);
    writeVersion(writer, version);
  },
  decode: readStat,
};

export const COUNT_DESCENDANTS: RequestType<undefined, number> = {
  opcode: Opcode.getAllChildrenNumber,
  hasUnknownCost: true,
  encode: writePath,
  decode: (reader) => reader.int(),
};

export const GET_EPHEMERALS: RequestType<undefined, string[]> = {
  opcode: Opcode.getEphemerals,
  hasUnknownCost: true,
  encode: (writer, prefix, _, settings) =>
    writer.string(serverPathToCreate(prefix, { sequential: prefix !== "/" }, settings)),
  decode: (reader, _, { chroot }) =>
    readStrings(reader)
      .filter((path) => chroot.contains(path))
      .map((path) => chroot.toClient(path)),
};

export const WHO_AM_I: RequestType<undefined, Identity[]> = {
  opcode: Opcode.whoAmI,
  encode: ignore,
  decode: (reader) => reader.list(() => ({ scheme: reader.string() ?? "", id: reader.string() ?? "" })) ?? [],
};

/** Give `members`, or `joining` and `leaving`. Servers are written as in zoo.cfg: `server.4=host:2888:3888;2181`. */
export interface MembershipChange {
  readonly joining?: readonly string[] | undefined;
  readonly leaving?: readonly number[] | undefined;
  readonly members?: readonly string[] | undefined;
  /** Change only if the configuration still has this version. */
  readonly fromVersion?: bigint | undefined;
}

export const RECONFIG: RequestType<MembershipChange, NodeData> = {
  opcode: Opcode.reconfig,
  encode(writer, _, { joining, leaving, members, fromVersion = -1n }) {
    for (const list of [joining, leaving, members]) writer.string(list?.length ? list.join(",") : null);
    writer.long(fromVersion);
  },
  decode: readNode,
};

export const CHECK_WATCHES: RequestType<number, boolean> = {
  opcode: Opcode.checkWatches,
  errorAsResult: { code: ErrorCode.noWatcher, result: false },
  encode: (writer, path, type, { chroot }) => writer.string(chroot.toServer(path)).int(type),
  decode: () => true,
};

/** Takes a server path. Only "any" means the same to every ZooKeeper release. */
export const REMOVE_WATCHES: RequestType<undefined, boolean> = {
  opcode: Opcode.removeWatches,
  internal: true,
  errorAsResult: { code: ErrorCode.noWatcher, result: false },
  encode: (writer, serverPath) => writer.string(serverPath).int(WatcherType.any),
  decode: () => true,
};

/** Takes a server path and a `WatchMode`. */
export const ADD_WATCH: RequestType<number, void> = {
  opcode: Opcode.addWatch,
  internal: true,
  encode: (writer, serverPath, mode) => writer.string(serverPath).int(mode),
  decode: ignore,
};

export const CLOSE_SESSION: RequestType<undefined, void> = {
  opcode: Opcode.closeSession,
  internal: true,
  encode: ignore,
  decode: ignore,
};
