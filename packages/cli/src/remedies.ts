import type { PocketzooError, Remedy } from "@pocketzoo/utilities";

/** The flag that does the work of each of the library's options. */
const FLAGS: Record<string, string> = {
  parents: "-p",
  recursive: "-r",
  force: "--force",
  connectTimeoutMs: "--timeout",
  dataLogDir: "--log-dir",
};
const VERBS: Record<Remedy["action"], string> = { enable: "add", raise: "raise", set: "name it with" };

/** An error's message, with a flag for the option that its remedy names. */
export function messageOf(error: unknown): string {
  const { message, remedy } = error as PocketzooError;
  const flag = remedy && FLAGS[remedy.option];
  return flag ? `${remedy.problem} ${remedy.condition}, ${VERBS[remedy.action]} ${flag}.` : String(message);
}
