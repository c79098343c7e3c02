import {
  BadArgumentsError,
  childPath,
  ErrorCode,
  errorForCode,
  NoNodeError,
  parentPath,
  serverPathToCreate,
} from "@pocketzoo/protocol";
import { ignore } from "@pocketzoo/utilities";
import type { ClientSettings } from "../options.ts";
import { MULTI } from "./multi.ts";
import { CHILDREN, type CreateArguments, createParent, DELETE } from "./operations.ts";
import type { RequestQueue } from "./request-queue.ts";
import type { RequestType } from "./request-type.ts";

/** How many requests a walk over a subtree keeps in flight. */
const IN_FLIGHT_MAX = 500;

interface RequestContext {
  readonly settings: ClientSettings;
  readonly requests: RequestQueue;
  /** How many sessions have expired so far. */
  readonly expiryCount: number;
}

type Send = <Argument, Result>(
  type: RequestType<Argument, Result>,
  path: string,
  argument: Argument,
) => Promise<Result>;

/** Sends a series of requests that must all run under one session. */
function sameSessionSender(context: RequestContext, signal: AbortSignal | undefined): Send {
  const { expiryCount } = context;
  return (type, path, argument) =>
    context.expiryCount === expiryCount
      ? context.requests.send(type, path, argument, signal)
      : Promise.reject(errorForCode(ErrorCode.sessionExpired, path));
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof NoNodeError) return undefined;
  throw error;
}

/** Creates missing ancestors on demand, and again if one is deleted meanwhile, as an empty container may be. */
export async function createWithParents<Result>(
  context: RequestContext,
  type: RequestType<CreateArguments, Result>,
  path: string,
  creation: CreateArguments,
  containers: boolean,
  signal: AbortSignal | undefined,
): Promise<Result> {
  const send = sameSessionSender(context, signal);
  const { chroot } = context.settings;
  const serverPath = serverPathToCreate(path, creation.nodeOptions, context.settings);
  const missing: string[] = [];
  for (;;) {
    const parent = missing.at(-1);
    try {
      if (parent === undefined) return await send(type, path, creation);
      const made = send(createParent(containers && parent.length > chroot.prefix.length), parent, undefined);
      if (missing.length === 1) {
        // The node travels with its own parent, whose error matters only if the node then lacks it.
        made.catch(ignore);
        const created = await send(type, path, creation).catch(unlessMissing);
        if (created !== undefined) return created;
      }
      await made;
      missing.pop();
    } catch (error) {
      if (!(error instanceof NoNodeError) || parent === "/") throw error;
      missing.push(parentPath(parent ?? serverPath));
    }
  }
}

/** Not atomic: a node created meanwhile makes it fail with `NotEmptyError`, part done. */
export async function deleteSubtree(
  context: RequestContext,
  root: string,
  version: number | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  const send = sameSessionSender(context, signal);
  if (["/", "/zookeeper"].includes(context.settings.chroot.toServer(root))) {
    throw new BadArgumentsError(`${root} is built in and cannot be deleted. Delete its children one by one.`);
  }
  if (version !== undefined) await send(MULTI, root, [{ type: "check", path: root, version }]);

  const paths = [root];
  for (let listed = 0; listed < paths.length; ) {
    const parents = paths.slice(listed, listed + IN_FLIGHT_MAX);
    listed += parents.length;
    const lists = await Promise.all(parents.map((parent) => send(CHILDREN, parent, false).catch(unlessMissing)));
    for (const [index, parent] of parents.entries()) {
      for (const name of lists[index] ?? []) paths.push(childPath(parent, name));
    }
  }
  while (paths.length > 1) {
    const deepest = paths.splice(Math.max(1, paths.length - IN_FLIGHT_MAX)).reverse();
    await Promise.all(deepest.map((path) => send(DELETE, path, undefined).catch(unlessMissing)));
  }
  await send(DELETE, root, version);
}
