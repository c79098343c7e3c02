import { BadArgumentsError, checkPathType, pathProblem } from "@pocketzoo/protocol";

const QUOTED_LENGTH_MAX = 200;

/** Returns `path` if ZooKeeper would accept it with `suffix` appended. Otherwise throws `BadArgumentsError`. */
export function checkPath(path: string, suffix = ""): string {
  const problem = pathProblem(checkPathType(path) + suffix);
  if (problem === undefined) return path;
  throw new BadArgumentsError(`${JSON.stringify(path.slice(0, QUOTED_LENGTH_MAX))} is not a path: ${problem}.`, {
    path,
  });
}

/** Translates between the paths that the application uses and those on the server. */
export class Chroot {
  /** Empty for the server's own root. */
  readonly prefix: string;

  constructor(root: string) {
    this.prefix = checkPath(root) === "/" ? "" : root;
  }

  /** Throws on an invalid path. */
  toServer(path: string): string {
    checkPath(path);
    if (this.prefix === "") return path;
    return path === "/" ? this.prefix : this.prefix + path;
  }

  /** A sequential node's path may end in a slash, since the number completes it. */
  toServerPrefix(path: string): string {
    return this.prefix + checkPath(path, "0");
  }

  toClient(serverPath: string): string {
    return serverPath.slice(this.prefix.length) || "/";
  }

  contains(serverPath: string): boolean {
    return serverPath === this.prefix || serverPath.startsWith(`${this.prefix}/`);
  }
}
