import { onAbort } from "@pocketzoo/utilities";

export interface JoinedSignal {
  readonly signal: AbortSignal;
  /** Stops following the sources. */
  detach(): void;
}

/** `AbortSignal.any`, which on Node 20 leaves an entry in a long-lived source for each call. */
export function eitherSignal(...sources: (AbortSignal | undefined)[]): JoinedSignal {
  const either = new AbortController();
  const subscriptions = sources.map((source) => onAbort(source, () => either.abort(source?.reason)));
  return {
    signal: either.signal,
    detach() {
      for (const unsubscribe of subscriptions) unsubscribe();
    },
  };
}

/** Node's own calls reject with an `AbortError` whose cause is the reason. */
export function isAbortOf(signal: AbortSignal | undefined, error: unknown): boolean {
  return signal?.aborted === true && (error === signal.reason || (error as Error | null)?.cause === signal.reason);
}
