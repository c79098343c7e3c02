/**
 * A directory lock that a crash releases at once and a pause never does. The holder listens on a socket in the
 * directory: the kernel answers for a paused process and refuses for a dead one. Each contender listens under its own
 * name before it looks for others, so two that race may both lose but never both win.
 *
 * A socket is named `lock-SCOPE_ID`. A kernel refuses for any socket that was bound through another mount or on another
 * host, or was copied, so a refusal proves a death only within one scope: one boot, one mount and one directory. Where
 * the file system can be shared the scope starts with "s", and the directory is not taken without that proof.
 *
 * The winner replaces a dead holder's socket by `NAME.ended`. That proof stays, from holder to holder, until one has acted
 * on it.
 *
 * A holder that shares the directory writes `NAME.invitation` before it listens, and serves the others on `NAME.attach`.
 */
import { createHash, randomBytes } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer, type Server } from "node:net";
import { join } from "node:path";
import { isListening, listenAt } from "@pocketzoo/transport";
import { ifFree, isWindows } from "../disks/windows.ts";
import { DataDirLockedError } from "../errors.ts";
import { sharedFileSystemOf } from "./file-systems.ts";
import { flockOnMacOs } from "./macos.ts";
import { serveRecovery } from "./requests.ts";

/** Windows allows 256 characters for a pipe's whole name. */
const PIPE_NAME_LENGTH_MAX = 256;
/** Holders that crash before they can act on these proofs would otherwise add to them without end. */
const ENDED_HOLDERS_MAX = 16;
const BOOT_ID_PATH = "/proc/sys/kernel/random/boot_id";

/** By suffix, in the order of removal: neither a socket nor a proof may outlast the notes that qualify it. */
const RUNNING_FILES = ["", ".invitation", ".attach"];
const PROOF_FILES = [".ended", ".notes"];
const ALL_FILES = [...RUNNING_FILES, ...PROOF_FILES];

/** A holder whose thread the kernel shows to have ended while it held this very directory. */
export interface EndedHolder {
  readonly id: string;
  readonly notes: readonly string[];
}

export interface DirectoryLock {
  /** Random. */
  readonly id: string;
  readonly endedHolders: readonly EndedHolder[];
  /** Until this is called, later holders are told of `endedHolders` too. */
  forgetEndedHolders(): void;
  /** Where this holder may listen for those that it invited. */
  readonly attachPath: string;
  /** Answers `askForRecovery`, once the holder has set it. It never rejects. */
  recover?: () => Promise<object>;
  /** Leaves a line for the next holder, in case this one ends without `release`. */
  note(line: string): void;
  release(): void;
}

/** One that holds a directory, or is contending for it. */
export interface Holder {
  readonly lockPath: string;
  /** Undefined if it does not share the directory. */
  readonly invitationPath: string | undefined;
  readonly attachPath: string;
}

export async function lockDirectory(directory: string): Promise<DirectoryLock> {
  const lock = await tryLockDirectory(directory);
  if (lock) return lock;
  throw new DataDirLockedError(
    `${directory} is in use by a running peer. Stop that peer first, or use another directory.`,
  );
}

/** Undefined if another holds the directory, or contends for it. Only this user can read the `invitation`. */
export async function tryLockDirectory(directory: string, invitation?: string): Promise<DirectoryLock | undefined> {
  const realPath = realpathSync.native(directory);
  const id = randomBytes(6).toString("hex");
  const name = `lock-${scopeOf(realPath)}_${id}`;
  const server = createServer((socket) => serveRecovery(socket, realPath, () => lock?.recover?.())).unref();
  const releaseFlock = flockOnMacOs(realPath);
  if (!releaseFlock) return undefined;
  const release = (): void => {
    removeFiles(realPath, name, ALL_FILES);
    server.close();
    releaseFlock();
  };
  const note = (line: string): void => appendFileSync(notesPath(realPath, name), `${line}\n`, { mode: 0o600 });
  const forgetEndedHolders = (): void => {
    for (const ended of namesIn(realPath, ".ended")) removeFiles(realPath, ended, PROOF_FILES);
  };
  let lock: DirectoryLock | undefined;
  try {
    if (invitation) writeFileSync(join(realPath, `${name}.invitation`), invitation, { mode: 0o600, flag: "wx" });
    if (!(await (isWindows() ? holdPipe : holdSocket)(server, realPath, name))) return undefined;
    // A rival that called between this one's bind and listen may have taken it for ended.
    const endedHolders = namesIn(realPath, ".ended")
      .filter((ended) => ended !== name)
      .map((ended) => readEndedHolder(realPath, ended));
    lock = { id, endedHolders, forgetEndedHolders, attachPath: attachPathOf(realPath, name), note, release };
    return lock;
  } finally {
    if (!lock) release();
  }
}

/** Looks without contending, so it never makes another lose. */
export async function findHolders(directory: string): Promise<Holder[]> {
  const realPath = realpathSync.native(directory);
  const holderOf = (name: string): Holder => {
    const path = join(realPath, `${name}.invitation`);
    const lockPath = isWindows() ? pipeOf(realPath) : join(realPath, name);
    return { lockPath, invitationPath: existsSync(path) ? path : undefined, attachPath: attachPathOf(realPath, name) };
  };
  if (isWindows()) {
    return (await isListening(pipeOf(realPath))) ? [...namesIn(realPath, ".invitation"), "lock"].map(holderOf) : [];
  }
  const holders: Holder[] = [];
  for (const name of namesIn(realPath, "")) if (await isListening(join(realPath, name))) holders.push(holderOf(name));
  return holders;
}

/** Where the boot cannot be told, as on macOS, every holder has a scope of its own and none is proven dead. */
function scopeOf(directory: string): string {
  const isBootKnown = process.permission?.has("fs.read", BOOT_ID_PATH) !== false && existsSync(BOOT_ID_PATH);
  const boot = isBootKnown ? readFileSync(BOOT_ID_PATH) : randomBytes(16);
  const { dev, ino } = statSync(directory, { bigint: true });
  const hash = createHash("sha256").update(boot).update(`${dev} ${ino}`).digest("hex");
  return (sharedFileSystemOf(directory) ? "s" : "") + hash.slice(0, 12);
}

function partsOf(name: string): { scope: string | undefined; id: string | undefined } {
  const [, scope, id] = /^lock-([^_]+)_(\w+)$/.exec(name) ?? [];
  return { scope, id };
}

function notesPath(directory: string, name: string): string {
  return join(directory, `${name}.notes`);
}

function readEndedHolder(directory: string, name: string): EndedHolder {
  const notes = existsSync(notesPath(directory, name)) ? readFileSync(notesPath(directory, name), "utf8") : "";
  return { id: partsOf(name).id as string, notes: notes.split("\n").slice(0, -1) };
}

function removeFiles(directory: string, name: string, suffixes: readonly string[]): void {
  for (const suffix of suffixes) ifFree(() => rmSync(join(directory, name + suffix), { force: true }));
}

/** False if another holds the directory, or contends for it. A loser changes nothing. */
async function holdSocket(server: Server, directory: string, name: string): Promise<boolean> {
  await listenAt(server, join(directory, name));
  const others = namesIn(directory, "").filter((other) => other !== name);
  for (const other of others) if (await isListening(join(directory, other))) return false;
  // A rival that looked between our bind and our listen took us for dead.
  if (!existsSync(join(directory, name))) return false;
  for (const ended of namesIn(directory, ".ended")) {
    if (partsOf(ended).scope !== partsOf(name).scope) removeFiles(directory, ended, PROOF_FILES);
  }
  for (const other of others) takeOver(directory, name, other);
  return true;
}

/** Removes a socket that refuses, unless its holder may be running out of this kernel's sight. */
function takeOver(directory: string, own: string, other: string): void {
  const { scope } = partsOf(other);
  const path = join(directory, other);
  // It was released after the listing.
  if (!existsSync(path)) return;
  const isProof = scope === partsOf(own).scope;
  const fileSystem = sharedFileSystemOf(directory);
  if (!isProof && (fileSystem || scope?.startsWith("s"))) {
    throw new DataDirLockedError(
      `${directory} is reached through a network or FUSE file system${fileSystem ? ` (${fileSystem})` : ""}, and its last peer ` +
        "did not close it. That peer may still be running on another host or mount. Once you are sure that it is not, " +
        `delete ${path}.`,
    );
  }
  const isKept = isProof && namesIn(directory, ".ended").length < ENDED_HOLDERS_MAX;
  if (isKept) writeFileSync(`${path}.ended`, "", { mode: 0o600 });
  removeFiles(directory, other, isKept ? RUNNING_FILES : ALL_FILES);
}

/** A pipe's name is exclusive, and goes with its process. */
async function holdPipe(server: Server, directory: string, name: string): Promise<boolean> {
  if (!(await listenAt(server, pipeOf(directory)).catch(() => false))) return false;
  for (const other of namesIn(directory, ".invitation")) if (other !== name) removeFiles(directory, other, ALL_FILES);
  return true;
}

function pipeOf(path: string): string {
  const pipe = (name: string): string => join("\\\\?\\pipe\\pocketzoo", name);
  return pipe(pipe(path).length <= PIPE_NAME_LENGTH_MAX ? path : createHash("sha256").update(path).digest("hex"));
}

/** Of the holders that have a file with this suffix. A socket has none. */
function namesIn(directory: string, suffix: string): string[] {
  return readdirSync(directory).flatMap((file) => {
    const name = /^lock-\w+/.exec(file)?.[0];
    return name !== undefined && file === name + suffix ? name : [];
  });
}

function attachPathOf(directory: string, name: string): string {
  const path = join(directory, `${name}.attach`);
  return isWindows() ? pipeOf(path) : path;
}
