import { baseName, type Client, childPath, NoAuthError, NoNodeError } from "@pocketzoo/client";
import { type Command, command, optionalNumber } from "../command.ts";
import { stopSignal } from "../exit.ts";
import { report } from "../output.ts";
import { inSession, SESSION_FLAGS } from "../remote.ts";

/** How many listings are prefetched, so that siblings share a round trip. */
const LOOKAHEAD = 64;

interface Visit {
  readonly path: string;
  readonly depth: number;
  listing?: Promise<string[] | Error>;
}

export const tree: Command = command({
  operands: ["[PATH]"],
  flags: { depth: { type: "string", value: "N", help: "Descend N levels at most" }, ...SESSION_FLAGS },
  notes: ["It is not a snapshot: the tree may change meanwhile."],
  run(flags, root = "/") {
    const depthMax = optionalNumber("--depth", flags.depth, 1) ?? Number.POSITIVE_INFINITY;
    return inSession(flags, async (client) => {
      const signal = stopSignal();
      let deniedCount = 0;
      for await (const { path, depth, isDenied } of walk(client, root, depthMax)) {
        if (signal.aborted) return;
        const name = depth === 0 ? path : `${"  ".repeat(depth)}${baseName(path)}`;
        report(flags, { path, depth, isDenied }, [isDenied ? `${name}  (access denied)` : name]);
        deniedCount += Number(isDenied);
      }
      if (deniedCount > 0) throw new NoAuthError(`ACLs hid the children of ${deniedCount} of these nodes. Try --auth.`);
    });
  },
});

/** The walk goes depth first, by name. A node that is deleted meanwhile is left out. */
async function* walk(client: Client, root: string, depthMax: number): AsyncGenerator<Visit & { isDenied: boolean }> {
  const stack: Visit[] = [{ path: root, depth: 0 }];
  while (stack.length > 0) {
    for (const visit of stack.slice(-LOOKAHEAD).reverse()) {
      if (visit.depth < depthMax) visit.listing ??= client.children(visit.path).catch((error: Error) => error);
    }
    const { path, depth, listing } = stack.pop() as Visit;
    const names = (await listing) ?? [];
    if (Array.isArray(names)) {
      yield { path, depth, isDenied: false };
      for (const name of names.sort().reverse()) stack.push({ path: childPath(path, name), depth: depth + 1 });
    } else if (names instanceof NoAuthError) {
      yield { path, depth, isDenied: true };
    } else if (depth === 0 || !(names instanceof NoNodeError)) {
      throw names;
    }
  }
}
