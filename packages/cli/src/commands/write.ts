import { createReadStream } from "node:fs";
import { type AclEntry, type Client, Permission, SessionExpiredError } from "@pocketzoo/client";
import { REQUEST_BYTES_MAX } from "@pocketzoo/protocol";
import { type Command, command, optionalNumber } from "../command.ts";
import { refuse, stopSignal } from "../exit.ts";
import { report } from "../output.ts";
import { inSession, SESSION_FLAGS } from "../remote.ts";

const FILE = { type: "string", value: "FILE", help: 'Take the data from a file, or from stdin with "-"' } as const;
const IF_VERSION = { type: "string", value: "N", help: "Only if the znode has this version" } as const;

export const create: Command = command({
  operands: ["PATH", "[DATA]"],
  flags: {
    file: FILE,
    parents: { type: "boolean", short: "p", help: "Create missing ancestors" },
    sequential: { type: "boolean", help: "Append a rising number to the name" },
    ephemeral: { type: "boolean", help: "Keep running, and keep the znode until stopped" },
    container: { type: "boolean", help: "Delete it after its last child" },
    ttl: { type: "string", value: "MS", help: "Delete it once childless and unchanged for this long" },
    acl: {
      type: "string",
      multiple: true,
      value: "SCHEME:ID:cdrwa",
      help: "Such as world:anyone:r or auth::cdrwa. May be repeated. Default: open to all",
    },
    ...SESSION_FLAGS,
  },
  async run(flags, path, text) {
    const { parents, sequential, ephemeral, container } = flags;
    const ttlMs = optionalNumber("--ttl", flags.ttl, 1, Number.MAX_SAFE_INTEGER);
    const options = { parents, sequential, ephemeral, container, ttlMs, acl: flags.acl?.map(parseAclEntry) };
    const data = await dataOf(text, flags.file);
    return inSession(flags, async (client) => {
      const holding = ephemeral ? keepSessionOpen(client) : undefined;
      const created = await client.create(path, data, options);
      report(flags, { path: created }, [created]);
      if ((await holding) === "expired") throw new SessionExpiredError(`The session expired, so ${created} is gone.`);
    });
  },
});

function keepSessionOpen(client: Client): Promise<"stopped" | "expired"> {
  return new Promise((resolve) => {
    stopSignal().addEventListener("abort", () => resolve("stopped"));
    client.once("expired", () => resolve("expired"));
  });
}

export const set: Command = command({
  operands: ["PATH", "[DATA]"],
  flags: { file: FILE, "if-version": IF_VERSION, ...SESSION_FLAGS },
  async run(flags, path, text) {
    const version = optionalNumber("--if-version", flags["if-version"]);
    const data = (await dataOf(text, flags.file)) ?? refuse('Give the new DATA, or --file. "" empties the znode.');
    return inSession(flags, async (client) => report(flags, await client.set(path, data, { version }), []));
  },
});

export const rm: Command = command({
  operands: ["PATH"],
  flags: {
    recursive: { type: "boolean", short: "r", help: "Delete its descendants first, which is not atomic" },
    "if-version": IF_VERSION,
    ...SESSION_FLAGS,
  },
  run(flags, path) {
    const version = optionalNumber("--if-version", flags["if-version"]);
    if (path === "/") refuse("The root cannot be deleted. Name one of its children.");
    return inSession(flags, async (client) => {
      await client.delete(path, { version, recursive: flags.recursive });
      report(flags, { path }, []);
    });
  },
});

async function dataOf(text: string | undefined, file: string | undefined): Promise<string | Buffer | undefined> {
  if (file === undefined) return text;
  if (text !== undefined) refuse("Give either DATA or --file, not both.");
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    bytes += chunk.length;
    if (bytes > REQUEST_BYTES_MAX) refuse(`The data is longer than a request's ${REQUEST_BYTES_MAX} bytes. Split it.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The entry is as zkCli writes it. The id may hold colons. */
function parseAclEntry(text: string): AclEntry {
  const [, scheme, id = "", letters = ""] = /^([^:]+):(.*):([cdrwa]*)$/.exec(text) ?? [];
  if (!scheme) refuse("--acl must be SCHEME:ID:PERMISSIONS, with permissions out of cdrwa, such as world:anyone:r.");
  const names = ["create", "delete", "read", "write", "admin"] as const;
  const granted = names.filter((name) => letters.includes(name.charAt(0)));
  return { scheme, id, permissions: granted.reduce((sum, name) => sum + Permission[name], 0) };
}
