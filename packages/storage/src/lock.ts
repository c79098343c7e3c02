/**
 * A directory lock that a crash releases at once and a pause never does. The holder listens on a socket in the
 * directory: the kernel answers for a paused process and refuses for a dead one. Each contender listens under its own
 * name before it looks for others, so two that race may both lose but never both win.
 */
import { once } from "node:events";
import { existsSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DataDirLockedError } from "./errors.ts";

/** macOS has the shortest limit. */
const SOCKET_PATH_BYTES_MAX = 103;

export interface DirectoryLock {
  release(): void;
}

export async function lockDirectory(directory: string): Promise<DirectoryLock> {
  const realPath = realpathSync.native(directory);
  const name = `lock-${Math.random().toString(36).slice(2)}`;
  const server = createServer((socket) => socket.destroy()).unref();
  const release = (): void => {
    server.close();
    rmSync(join(realPath, name), { force: true });
  };
  const isHeld = await (process.platform === "win32"
    ? holdPipe(server, realPath)
    : holdSocket(server, realPath, name)
  ).catch((error: unknown) => {
    release();
    throw error;
  });
  if (isHeld) return { release };
  release();
  throw new DataDirLockedError(
    `${directory} is in use by a running peer. Stop that peer first, or use another directory.`,
  );
}

async function holdSocket(server: Server, directory: string, name: string): Promise<boolean> {
  const shortcut = Buffer.byteLength(join(directory, name)) > SOCKET_PATH_BYTES_MAX ? join(tmpdir(), name) : undefined;
  if (shortcut) symlinkSync(directory, shortcut);
  try {
    await listen(server, join(shortcut ?? directory, name));
    for (const other of readdirSync(directory)) {
      if (other === name || !/^lock-\w+$/.test(other)) continue;
      if (await isListening(join(shortcut ?? directory, other))) return false;
      rmSync(join(directory, other), { force: true });
    }
    // A rival that looked between our bind and our listen took us for dead.
    return existsSync(join(directory, name));
  } finally {
    if (shortcut) rmSync(shortcut);
  }
}

/** A pipe's name is exclusive, and goes with its process. */
function holdPipe(server: Server, directory: string): Promise<boolean> {
  return listen(server, join("\\\\?\\pipe\\pocketzoo", directory)).then(
    () => true,
    () => false,
  );
}

/** Unless exclusive, the socket would belong to node:cluster, which closes it when a worker disconnects. */
function listen(server: Server, path: string): Promise<unknown> {
  return once(server.listen({ path, exclusive: true }), "listening");
}

function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      ({ code }: NodeJS.ErrnoException) => code !== "ECONNREFUSED" && code !== "ENOENT",
    )
    .finally(() => socket.destroy());
}
