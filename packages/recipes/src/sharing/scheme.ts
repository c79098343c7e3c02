import { BadVersionError, NotEmptyError, type Operation } from "@pocketzoo/client";
import { InvalidOptionError } from "@pocketzoo/utilities";
import { type Coordinator, uniqueTag } from "../common/coordinator.ts";
import { ensure, retry, unlessMissing } from "../common/retry.ts";
import { contend, type QueueNode } from "../wait-queue/queue-node.ts";
import { LIST_SCHEME, type ShareLayout } from "./layout.ts";

/**
 * Makes `scheme` the stored one, and keeps it so for as long as the node lasts. A member holds partitions only
 * meanwhile, so members that would hash a key differently never both hold any.
 */
export function pinScheme(
  zk: Coordinator,
  layout: ShareLayout,
  scheme: string,
  signal: AbortSignal,
): Promise<QueueNode> {
  return contend(zk, signal, async (node) => {
    const path = `${layout.scheme}/${scheme}/${uniqueTag(zk, node.session)}`;
    while (node.path === "") {
      await node.create(path, () => zk.create(path, "", { ephemeral: true })).catch(unlessMissing);
      if (node.path === "") await replaceScheme(zk, layout, scheme, node.signal);
    }
    return node;
  });
}

async function replaceScheme(zk: Coordinator, layout: ShareLayout, scheme: string, signal: AbortSignal): Promise<void> {
  await ensure(zk, layout.scheme, signal);
  const { children, stat } = await retry(zk, signal, () => zk.childrenWithStat(layout.scheme, { signal }));
  if (children.includes(scheme)) return;
  const operations: Operation[] = [
    { type: "set", path: layout.scheme, data: "", version: stat.version },
    ...children.map((name): Operation => ({ type: "delete", path: `${layout.scheme}/${name}` })),
    { type: "create", path: `${layout.scheme}/${scheme}` },
  ];
  try {
    await retry(zk, signal, () => zk.multi(operations, { signal }));
  } catch (error) {
    if (error instanceof BadVersionError) return;
    if (!(error instanceof NotEmptyError)) throw error;
    throw new InvalidOptionError(
      `partitions is ${describe(scheme)}, but the members of ${JSON.stringify(layout.root)} give ` +
        `${describe(children.join())}. Give the same, use another path, or wait until no member is left.`,
    );
  }
}

function describe(scheme: string): string {
  return scheme === LIST_SCHEME ? "a list" : scheme;
}
