import { type AclEntry, Permission } from "@pocketzoo/protocol";

/** The ACL entry that admits whoever authenticates with the digest credential `user:password`. */
export function digestAclEntry(user: string, password: string, permissions: number = Permission.all): AclEntry {
  const { createHash } = process.getBuiltinModule("node:crypto");
  const digest = createHash("sha1").update(`${user}:${password}`).digest("base64");
  return { permissions, scheme: "digest", id: `${user}:${digest}` };
}
