import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { childPath, digestAclEntry, OPEN_ACL } from "@pocketzoo/client";

const root = mkdtempSync(join(tmpdir(), "pocketzoo-data-"));
after(() => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, "d"));

export const OWNER = { auth: [{ scheme: "digest", credential: "owner:secret" }] };
export const OWNER_ACL = [digestAclEntry("owner", "secret")];

/** Every node below `path` as a client sees it, apart from the server's own. */
export async function dump(client, path = "/", nodes = new Map()) {
  const [{ data, stat }, { acl }, names] = await Promise.all([
    client.get(path),
    client.getAcl(path),
    client.children(path),
  ]);
  nodes.set(path, { data: Buffer.from(data), stat, acl });
  const children = names.map((name) => childPath(path, name)).filter((child) => child !== "/zookeeper");
  await Promise.all(children.map((child) => dump(client, child, nodes)));
  return nodes;
}

/** Leaves no field of a Stat at its default. */
export async function populate(client) {
  await client.create("/app/config", "v0", { parents: true });
  await client.set("/app/config", "v1");
  await client.create("/app/private", Buffer.from([0, 255, 128]), { acl: OPEN_ACL });
  await client.setAcl("/app/private", OWNER_ACL);
  await client.create("/app/box", "", { container: true });
  await client.create("/app/timed", "é", { ttlMs: 86_400_000 });
  await client.create("/jobs");
  const jobs = await Promise.all(Array.from({ length: 20 }, () => client.create("/jobs/j-", "", { sequential: true })));
  await client.delete(jobs[19]);
}

/** Changes if any file under the directory is written, added or removed. */
export function fingerprint(directory) {
  return readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile())
    .sort()
    .map((path) => [path, statSync(path).mtimeMs, createHash("sha1").update(readFileSync(path)).digest("hex")]);
}
