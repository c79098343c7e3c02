/** Finds nodes anywhere below a path. A server without the extension is walked node by node. */
import {
  baseName,
  childPath,
  ErrorCode,
  FIND_EXTENSION_PATH,
  FIND_START,
  Found,
  NoAuthError,
  type NodeQuery,
  NoNodeError,
  Opcode,
  parentPath,
  type Reader,
  type Stat,
  writeStrings,
} from "@pocketzoo/protocol";
import type { ClientSettings } from "../options.ts";
import { readPath } from "../requests/fields.ts";
import { CHILDREN_WITH_STAT, GET } from "../requests/operations.ts";
import type { RequestType } from "../requests/request-type.ts";
import type { WaitOptions } from "../waits.ts";
import type { ServerLink, ServerLinks } from "./server-link.ts";

/** How many nodes a walk reads at once. */
const WALK_BATCH_SIZE = 500;

export type ShortStat = Pick<Stat, "czxid" | "ctime" | "mtime" | "ephemeralOwner">;

export interface FoundNode {
  readonly path: string;
  /** Undefined if the caller may see only its name. */
  readonly stat: ShortStat | undefined;
}

export interface FoundPage {
  readonly nodes: readonly FoundNode[];
  /** The leader's clock at the last commit. Undefined after a walk. */
  readonly timeMs: number | undefined;
}

export interface FindOptions extends Partial<NodeQuery>, WaitOptions {}

const HAS_FIND: RequestType<undefined, boolean> = {
  opcode: Opcode.exists,
  errorAsResult: { code: ErrorCode.noNode, result: false },
  encode: (writer) => writer.string(FIND_EXTENSION_PATH).bool(false),
  decode: () => true,
};

const FIND_NODES: RequestType<{ query: NodeQuery; cursor: number }, FoundPage & { cursor: number }> = {
  opcode: Opcode.findNodes,
  hasUnknownCost: true,
  encode(writer, path, { query: { isEphemeral, name, dataPrefix, parents }, cursor }, { chroot }) {
    const serverParents = parents.map((parent) => chroot.toServer(parent));
    writer.string(chroot.toServer(path)).int(cursor).bool(isEphemeral).string(name).string(dataPrefix);
    writeStrings(writer, serverParents);
  },
  decode: (reader, _, settings) => ({
    nodes: readNodes(reader, settings),
    cursor: reader.int(),
    timeMs: reader.longAsNumber(),
  }),
};

function readNodes(reader: Reader, settings: ClientSettings): FoundNode[] {
  const nodes: FoundNode[] = [];
  for (let found = reader.int(); found !== 0; found = reader.int()) {
    nodes.push({
      path: readPath(reader, settings),
      stat: found === Found.readable ? readShortStat(reader) : undefined,
    });
  }
  return nodes;
}

function readShortStat(reader: Reader): ShortStat {
  const [czxid, ctime, mtime] = [reader.long(), reader.longAsNumber(), reader.longAsNumber()];
  return { czxid, ctime, mtime, ephemeralOwner: reader.long() };
}

export async function* findNodes(
  links: ServerLinks,
  path: string,
  { isEphemeral = false, name = "", dataPrefix = "", parents = [], signal }: FindOptions,
): AsyncGenerator<FoundPage, void, undefined> {
  const query = { isEphemeral, name, dataPrefix, parents };
  const link = await links.current(signal);
  if (!(await link.send(HAS_FIND, undefined, undefined, signal))) return yield* walk(link, path, query, signal);
  for (let cursor = FIND_START; cursor > 0; ) {
    const page = await link.send(FIND_NODES, path, { query, cursor }, signal);
    yield page;
    cursor = page.cursor;
  }
}

async function* walk(
  link: ServerLink,
  root: string,
  { isEphemeral, name, dataPrefix, parents }: NodeQuery,
  signal: AbortSignal | undefined,
): AsyncGenerator<FoundPage, void, undefined> {
  const [parentSet, prefix] = [new Set(parents), Buffer.from(dataPrefix)];
  const unvisited = [root];
  const hasPrefix = async (path: string): Promise<boolean> =>
    prefix.equals((await link.send(GET, path, false, signal)).data.subarray(0, prefix.length));
  const visit = async (path: string): Promise<FoundNode[]> => {
    const isNamed = (name !== "" && baseName(path) === name) || (path !== "/" && parentSet.has(parentPath(path)));
    try {
      const { children, stat } = await link.send(CHILDREN_WITH_STAT, path, false, signal);
      for (const child of children) unvisited.push(childPath(path, child));
      const { czxid, ctime, mtime, ephemeralOwner, dataLength } = stat;
      const isFound =
        isNamed ||
        (isEphemeral && ephemeralOwner !== 0n) ||
        (prefix.length > 0 && dataLength >= prefix.length && (await hasPrefix(path)));
      return isFound ? [{ path, stat: { czxid, ctime, mtime, ephemeralOwner } }] : [];
    } catch (error) {
      if (path === root || !(error instanceof NoNodeError || error instanceof NoAuthError)) throw error;
      // One that cannot be read may be ephemeral.
      return error instanceof NoAuthError && (isNamed || isEphemeral) ? [{ path, stat: undefined }] : [];
    }
  };
  while (unvisited.length > 0) {
    const found = await Promise.all(unvisited.splice(-WALK_BATCH_SIZE).map(visit));
    yield { nodes: found.flat(), timeMs: undefined };
  }
}
