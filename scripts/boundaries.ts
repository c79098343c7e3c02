/** Rules about a whole package's imports. Files are named relative to packages/, with forward slashes. */
import { posix } from "node:path";

export type Sources = ReadonlyMap<string, string>;

const PEER_INTERNALS_MAX = 25;
const STATEMENT = /^(?:import|export) (type )?([^;"=]*?) from "([^"]+)"/gm;

/** The peer uses replication through a small interface, and reaches ZAB and storage only through that. */
export function peerBoundaryProblems(sources: Sources): string[] {
  const problems: string[] = [];
  const internals = new Set<string>();
  for (const [file, text] of sources) {
    if (!file.startsWith("peer/")) continue;
    for (const [, isType, clause = "", specifier] of text.matchAll(STATEMENT)) {
      if (!isType && (specifier === "@pocketzoo/zab" || specifier === "@pocketzoo/storage"))
        problems.push(`packages/${file} imports values from ${specifier}: the peer takes only types from there.`);
      if (specifier !== "@pocketzoo/replication/internals") continue;
      if (!clause.startsWith("{")) problems.push(`packages/${file} imports all of ${specifier}: name each import.`);
      for (const [, name = ""] of clause.matchAll(/[{,]\s*(?:type )?(\w+)/g)) internals.add(name);
    }
  }
  if (internals.size <= PEER_INTERNALS_MAX) return problems;
  const names = [...internals].sort().join(", ");
  return [...problems, `The peer imports more than ${PEER_INTERNALS_MAX} of replication's internals: ${names}.`];
}

/** Folders that lie side by side point one way, as packages do. */
export function folderCycles(sources: Sources): string[] {
  const imports = new Map<string, Set<string>>();
  for (const [file, text] of sources) {
    for (const [, , , specifier = ""] of text.matchAll(STATEMENT)) {
      const pair = specifier.startsWith(".") && siblingFolders(file, posix.join(posix.dirname(file), specifier));
      if (pair) imports.set(pair[0], (imports.get(pair[0]) ?? new Set<string>()).add(pair[1]));
    }
  }
  const reachedFrom = (folder: string): Set<string> => {
    const reached = new Set(imports.get(folder));
    for (const each of reached) for (const next of imports.get(each) ?? []) reached.add(next);
    return reached;
  };
  const cycles = [...imports.keys()].map((folder) =>
    [...reachedFrom(folder)].filter((other) => reachedFrom(other).has(folder)).sort(),
  );
  const described = cycles.filter((cycle) => cycle.length > 0).map((cycle) => cycle.join(", "));
  return [...new Set(described)].map((folders) => `These folders import each other: ${folders}.`);
}

/** The two folders at which the paths part, unless one of them is a file there. */
function siblingFolders(from: string, to: string): [string, string] | undefined {
  const [a, b] = [posix.dirname(from).split("/"), posix.dirname(to).split("/")];
  const depth = a.findIndex((name, at) => name !== b[at]);
  if (depth < 0 || depth >= b.length) return undefined;
  return [a.slice(0, depth + 1).join("/"), b.slice(0, depth + 1).join("/")];
}
