/** Unix sockets in a directory of any depth, and Windows' named pipes. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { symlinkSync, unlinkSync } from "node:fs";
import { connect, type Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { InvalidOptionError } from "@pocketzoo/utilities";

const SOCKET_PATH_BYTES_MAX = process.platform === "linux" ? 107 : 103;

/** While `use` runs, a path that is too long for a socket is reached through a link in `temporaryDirectory`. */
export async function withSocketPath<Result>(
  path: string,
  use: (shortPath: string) => Promise<Result>,
  temporaryDirectory: string = tmpdir(),
): Promise<Result> {
  if (process.platform === "win32" || Buffer.byteLength(path) <= SOCKET_PATH_BYTES_MAX) return use(path);
  const link = join(temporaryDirectory, `zoo-${randomBytes(4).toString("hex")}`);
  const shortPath = join(link, basename(path));
  const refuse = (problem: string): never => {
    throw new InvalidOptionError(
      `The path of ${dirname(path)} is too long for a socket, so it needs a link in the temporary directory. But ` +
        `${temporaryDirectory} ${problem}. Set TMPDIR to a short, writable directory, or choose a shorter dataDir.`,
    );
  };
  if (Buffer.byteLength(shortPath) > SOCKET_PATH_BYTES_MAX) refuse("is too long as well");
  try {
    symlinkSync(dirname(path), link);
  } catch (error) {
    refuse(`cannot hold one (${(error as NodeJS.ErrnoException).code})`);
  }
  try {
    return await use(shortPath);
  } finally {
    unlinkSync(link);
  }
}

/** Unless exclusive, the socket would belong to node:cluster, which closes it when a worker disconnects. */
export function listenAt(server: Server, path: string, temporaryDirectory?: string): Promise<unknown> {
  const listen = (path: string): Promise<unknown> => once(server.listen({ path, exclusive: true }), "listening");
  return withSocketPath(path, listen, temporaryDirectory);
}

export function isListening(path: string): Promise<boolean> {
  return withSocketPath(path, (shortPath) => {
    const socket = connect(shortPath);
    return once(socket, "connect")
      .then(
        () => true,
        ({ code }: NodeJS.ErrnoException) => code !== "ECONNREFUSED" && code !== "ENOENT",
      )
      .finally(() => socket.destroy());
  });
}
