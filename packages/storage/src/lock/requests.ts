/**
 * How a command asks the process that holds a directory to recover it. The command creates a file `recover-TOKEN` there,
 * which shows that it could as well change the data, and sends the token to the lock's socket. The answer is JSON.
 */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { withSocketPath } from "@pocketzoo/transport";

const TOKEN_LENGTH = 32;
const TOKEN_WAIT_MS = 10_000;

/** Most connections only look whether the holder lives, and end at once. `recover` never rejects. */
export function serveRecovery(socket: Socket, directory: string, recover: () => Promise<object> | undefined): void {
  const check = async (): Promise<void> => {
    const token: string | null = socket.read(TOKEN_LENGTH);
    if (token === null) return;
    socket.off("readable", check).setTimeout(0);
    const isProven = /^[0-9a-f]+$/.test(token) && existsSync(proofPath(directory, token));
    const answer = isProven ? await recover() : undefined;
    socket.end(answer ? JSON.stringify(answer) : "", () => socket.destroy());
  };
  socket
    .unref()
    .setEncoding("latin1")
    .setTimeout(TOKEN_WAIT_MS, () => socket.destroy());
  socket.on("error", () => {}).on("readable", check);
}

/** Undefined if the holder is no running peer, or is of an earlier release. */
export async function askForRecovery<Answer>(directory: string, lockPath: string): Promise<Answer | undefined> {
  const token = randomBytes(TOKEN_LENGTH / 2).toString("hex");
  writeFileSync(proofPath(directory, token), "", { mode: 0o600, flag: "wx" });
  try {
    const parts: Buffer[] = await withSocketPath(lockPath, async (path) => {
      const socket = connect(path);
      await once(socket, "connect");
      socket.write(token);
      return socket.toArray().catch(() => []);
    });
    return parts.length > 0 ? JSON.parse(Buffer.concat(parts).toString()) : undefined;
  } finally {
    rmSync(proofPath(directory, token));
  }
}

function proofPath(directory: string, token: string): string {
  return join(directory, `recover-${token}`);
}
