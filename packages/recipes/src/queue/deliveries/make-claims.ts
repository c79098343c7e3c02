import { type Operation, RequestTooLargeError } from "@pocketzoo/client";
import { abortable, ignore, onAbort } from "@pocketzoo/utilities";
import { type Coordinator, uniqueTag } from "../../common/coordinator.ts";
import { writeOnce } from "../../common/exactly-once.ts";
import { leased } from "../../wait-queue/grant.ts";
import { formatOwner } from "../../wait-queue/owner.ts";
import { contend, type QueueNode } from "../../wait-queue/queue-node.ts";
import type { QueueLayout } from "../layout.ts";
import { Claim, type Item } from "./claim.ts";
import { ClaimGroup } from "./claim-group.ts";

/** Claims the items and counts their attempts, in one commit. If `signal` aborts, it hands them back and then rejects. */
export function makeClaims(
  zk: Coordinator,
  layout: QueueLayout,
  items: readonly Item[],
  signal: AbortSignal,
): Promise<Claim[]> {
  return contend(zk, signal, async (node) => {
    const path = `${layout.claims}/${items[0]?.entry.name}.${uniqueTag(zk, node.session)}${formatOwner(zk)}`;
    const group = new ClaimGroup(node, path, items.length);
    const claims = items.map((item) => new Claim(group, layout, item));
    const abandonAll = (): void => {
      if (node.path !== "") for (const claim of claims) claim.abandon(node.reason);
    };
    try {
      await commitClaims(node, path, claims);
      if (!group.grant.held) throw node.reason;
    } catch (error) {
      node.discard(error).then(abandonAll, abandonAll);
      await node.release().catch(ignore);
      throw error;
    }
    onAbort(node.signal, abandonAll);
    return claims;
  });
}

async function commitClaims(node: QueueNode, ownerPath: string, claims: readonly Claim[]): Promise<void> {
  const paths = [...claims.map(({ path }) => path), ownerPath];
  const creations = paths.map((path): Operation => ({ type: "create", path, ephemeral: true }));
  const counts = claims.map(
    ({ itemPath: path, item: { data, version } }) => ({ type: "set", path, data, version }) as const,
  );
  let uncounted: Count | undefined;

  const write = async (): Promise<string> => {
    try {
      const [first] = await node.zk.multi([...counts, ...creations]);
      if (first?.type === "set") node.token = first.stat.mzxid;
    } catch (error) {
      if (!(error instanceof RequestTooLargeError) || counts.length > 1) throw error;
      // Release 0.2.0 stored items that leave no room in a request for a claim. Such an item is counted once it is claimed.
      uncounted = counts[0] as Count;
      node.deleteOperations = paths.map(deletionOf);
      await node.zk.multi([{ type: "check", path: uncounted.path, version: uncounted.version }, ...creations]);
    }
    return ownerPath;
  };
  node.onEnd(() => {
    node.deleteOperations ??= handBackUnstarted(ownerPath, claims);
  });
  node.keepLeased();
  await node.create(ownerPath, write);
  if (uncounted) await abortable(countAlone(node, uncounted), node.signal);
  await leased(node);
}

/** Deletes the owner's node, and takes back the attempts that never began. Undefined if there are none. */
function handBackUnstarted(ownerPath: string, claims: readonly Claim[]): Operation[] | undefined {
  const unstarted = claims.filter((claim) => !claim.hasEnded && !claim.isStarted);
  if (unstarted.length === 0) return undefined;
  return [deletionOf(ownerPath), ...unstarted.flatMap((claim) => [...claim.handBack(), deletionOf(claim.path)])];
}

function deletionOf(path: string): Operation {
  return { type: "delete", path };
}

/** The write of an item's own data that counts an attempt. */
interface Count {
  readonly path: string;
  readonly data: Buffer;
  readonly version: number;
}

function countAlone({ zk, session, signal }: QueueNode, { path, data, version }: Count): Promise<unknown> {
  const lookUp = async () => ((await zk.exists(path))?.version === version + 1 ? true : undefined);
  return writeOnce<unknown>(zk, session, signal, () => zk.set(path, data, { version }), lookUp);
}
