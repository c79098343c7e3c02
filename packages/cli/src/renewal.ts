/**
 * Hands a peer its credentials again when their files change. It compares contents, since no file event is sure to tell
 * of a link that was swapped, as Kubernetes does, or of a write to a network file system.
 */
import { isDeepStrictEqual } from "node:util";
import type { Credentials, Logger, Peer } from "@pocketzoo/peer";

const POLL_MS = 1000;

export interface CredentialSource {
  /** What the log calls the credential. */
  readonly name: string;
  /** What the peer starts with. */
  readonly initial: Credentials;
  /** Throws if the files cannot be used. */
  read(): Credentials;
}

/** Returns the step to run at intervals. A change counts once two steps have seen the same, so a writer can finish. */
export function renewer(source: CredentialSource, peer: Peer, logger: Logger): () => Promise<void> {
  let inUse = source.initial;
  let previous: Credentials | string | undefined;
  let loggedProblem: string | undefined;
  return async () => {
    const seen = attemptRead(source);
    const isSettled = isDeepStrictEqual(seen, previous);
    previous = seen;
    if (!isSettled) loggedProblem = undefined;
    if (!isSettled || isDeepStrictEqual(seen, inUse)) return;
    // A refusal is tried again, since a certificate may become valid later.
    const problem = typeof seen === "string" ? seen : await peer.updateCredentials(seen).catch(messageOf);
    if (problem === undefined) {
      inUse = seen as Credentials;
      logger.info({}, `Renewed ${source.name}`);
    } else if (problem !== loggedProblem) {
      loggedProblem = problem;
      logger.error({}, `Could not renew ${source.name}, so what was in use stays in use: ${problem}`);
    }
  };
}

/** Runs until the peer closes. */
export function keepRenewed(sources: readonly CredentialSource[], peer: Peer, logger: Logger): void {
  const timers = sources.map((source) => setInterval(renewer(source, peer, logger), POLL_MS));
  peer.once("close", () => timers.forEach(clearInterval));
}

function attemptRead(source: CredentialSource): Credentials | string {
  try {
    return source.read();
  } catch (error) {
    return messageOf(error);
  }
}

function messageOf(error: unknown): string {
  return (error as Error).message;
}
