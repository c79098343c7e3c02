import { BadArgumentsError, childPath, ErrorCode, errorForCode, NoNodeError, parentPath } from "@pocketzoo/protocol";
import type { Driver } from "./driver.ts";
import { serverPathToCreate } from "./fields.ts";
import { MULTI } from "./multi.ts";
import { CHILDREN, type Creation, createParent, DELETE } from "./request-types.ts";
import type { RequestType } from "./requests.ts";

/** How many requests a walk over a subtree keeps in flight. */
const WINDOW = 500;

type Send = <Argument, Result>(
  type: RequestType<Argument, Result>,
  path: string,
  argument: Argument,
) => Promise<Result>;

/** Sends a series of requests that must all run under one session. */
function series(driver: Driver, signal: AbortSignal | undefined): Send {
  const { expiryCount } = driver;
  return (type, path, argument) =>
    driver.expiryCount === expiryCount
      ? driver.requests.send(type, path, argument, signal)
      : Promise.reject(errorForCode(ErrorCode.sessionExpired, path));
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof NoNodeError) return undefined;
  throw error;
}

/** Climbs until a create succeeds and then descends, climbing again if a parent vanishes, as a container may. */
export async function createWithParents<Result>(
  driver: Driver,
  type: RequestType<Creation, Result>,
  path: string,
  creation: Creation,
  containers: boolean,
  signal: AbortSignal | undefined,
): Promise<Result> {
  const send = series(driver, signal);
  const { chroot } = driver.settings;
  const serverPath = serverPathToCreate(path, creation.kind, driver.settings);
  const missing: string[] = [];
  for (;;) {
    const parent = missing.at(-1);
    try {
      if (parent === undefined) return await send(type, path, creation);
      await send(createParent(containers && parent.length > chroot.prefix.length), parent, undefined);
      missing.pop();
    } catch (error) {
      if (!(error instanceof NoNodeError) || parent === "/") throw error;
      missing.push(parentPath(parent ?? serverPath));
    }
  }
}

/** Not atomic: a node created meanwhile makes it fail with `NotEmptyError`, part done. */
export async function deleteSubtree(
  driver: Driver,
  root: string,
  version: number | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  const send = series(driver, signal);
  if (["/", "/zookeeper"].includes(driver.settings.chroot.toServer(root))) {
    throw new BadArgumentsError(`${root} is built in and cannot be deleted. Delete its children one by one.`);
  }
  if (version !== undefined) await send(MULTI, root, [{ type: "check", path: root, version }]);

  const paths = [root];
  for (let listed = 0; listed < paths.length; ) {
    const parents = paths.slice(listed, listed + WINDOW);
    listed += parents.length;
    const lists = await Promise.all(parents.map((parent) => send(CHILDREN, parent, false).catch(unlessMissing)));
    for (const [index, parent] of parents.entries()) {
      for (const name of lists[index] ?? []) paths.push(childPath(parent, name));
    }
  }
  while (paths.length > 1) {
    const deepest = paths.splice(Math.max(1, paths.length - WINDOW)).reverse();
    await Promise.all(deepest.map((path) => send(DELETE, path, undefined).catch(unlessMissing)));
  }
  await send(DELETE, root, version);
}
