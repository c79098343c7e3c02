/**
 * Revoking a session resumes it on a connection that does not exist. Every peer then closes its real connection, and
 * every leader refuses its writes and renewals as coming from a former connection. The leader also refuses to resume it
 * and ignores its activity, so it expires a timeout later, when any lease that it held has run out.
 */
import type { SessionRecord } from "@pocketzoo/core";

/** Stored in logs and snapshots. The ids of real connections start at 2 ** 51. */
export const REVOKED_CONNECTION_ID = 1;

export function isRevoked(session: SessionRecord | undefined): boolean {
  return session?.connectionId === REVOKED_CONNECTION_ID;
}
