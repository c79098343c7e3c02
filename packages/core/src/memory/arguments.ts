/** Checks the arguments of a `MemoryTree`'s calls. It has no containers or TTL nodes, since nothing would delete them. */
import {
  checkDataType,
  checkPathType,
  type Data,
  type NodeOptions,
  OPEN_ACL,
  type Operation,
  type WriteSettings,
} from "@pocketzoo/protocol";
import {
  anything,
  each,
  flag,
  integer,
  object,
  oneOf,
  type Rule,
  type Rules,
  string,
  validateOptions,
} from "@pocketzoo/utilities";

export type MemoryCreateOptions = Pick<NodeOptions, "ephemeral" | "sequential" | "acl">;

export interface MemoryVersionOptions {
  /** Fail with `BadVersionError` unless the node has this version. */
  readonly version?: number | undefined;
}

export type MemoryOperation =
  | ({ readonly type: "create"; readonly path: string; readonly data?: Data | undefined } & MemoryCreateOptions)
  | Exclude<Operation, { type: "create" }>;

/** Paths and sizes are left to the tree's own rules, so that a multi's error says which operation broke them. */
export const MEMORY_SETTINGS: WriteSettings = {
  defaultAcl: OPEN_ACL,
  requestBytesMax: Number.POSITIVE_INFINITY,
  chroot: { toServer: checkPathType, toServerPrefix: checkPathType, toClient: (path) => path },
};

const IDENTITY_RULES = { scheme: string, id: string };
export const identitiesRule: Rule = each(object(IDENTITY_RULES, "scheme", "id"));
export const aclRule: Rule = each(
  object({ permissions: integer(0), ...IDENTITY_RULES }, "permissions", "scheme", "id"),
);
const CREATE_RULES: Rules<MemoryCreateOptions> = { ephemeral: flag, sequential: flag, acl: aclRule };
/** The encoder checks the version. */
const VERSION_RULES: Rules<MemoryVersionOptions> = { version: anything };

export function checkCreate(data: Data = "", options: MemoryCreateOptions = {}): void {
  validateOptions(options, CREATE_RULES);
  checkDataType(data);
}

export function versionOf(options: MemoryVersionOptions = {}): number | undefined {
  validateOptions(options, VERSION_RULES);
  return options.version;
}

const typeRule = oneOf("create", "set", "delete", "check");

export const operationsRule: Rule = each((operation, name) => {
  const { type, path, data, ...options } = (operation ?? {}) as { type: string; path: string; data: Data };
  typeRule(type, `${name}.type`);
  if (type === "create") checkCreate(data, options);
  else if (type === "set") checkDataType(data);
});
