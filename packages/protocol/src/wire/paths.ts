/** Where an ensemble publishes its membership. */
export const CONFIG_PATH = "/zookeeper/config";

const SLASH = 0x2f;
const DOT = 0x2e;

function isForbidden(unit: number): boolean {
  return unit < 0x20 || (unit >= 0x7f && (unit <= 0x9f || (unit >= 0xd800 && (unit <= 0xf8ff || unit >= 0xfff0))));
}

/** Why ZooKeeper would refuse this path, or undefined if it is valid. */
export function pathProblem(path: string): string | undefined {
  if (path.charCodeAt(0) !== SLASH) return "it must start with /";
  if (path.length === 1) return undefined;
  let nameStart = 1;
  for (let at = 1; at <= path.length; at++) {
    const unit = at < path.length ? path.charCodeAt(at) : SLASH;
    if (unit === SLASH) {
      const length = at - nameStart;
      if (length === 0)
        return at === path.length ? "it must not end with /" : "it has an empty name between two slashes";
      if (length <= 2 && path.charCodeAt(nameStart) === DOT && path.charCodeAt(at - 1) === DOT) {
        return "the names . and .. are not allowed";
      }
      nameStart = at + 1;
    } else if (isForbidden(unit)) {
      return `the character at index ${at} is not allowed (no control characters, private-use characters or emoji)`;
    }
  }
  return undefined;
}

/** The path without its last name. */
export function parentPath(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** The last name in a path. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Joins a path and a child's name. */
export function childPath(parent: string, name: string): string {
  return parent === "/" ? `/${name}` : `${parent}/${name}`;
}

/** The depth is 0 for `root` itself, and 1 for its child. The path must be in its subtree. */
export function levelsBelow(root: string, path: string): number {
  let levels = 0;
  for (let at = path; at.length > root.length; at = parentPath(at)) levels++;
  return levels;
}
