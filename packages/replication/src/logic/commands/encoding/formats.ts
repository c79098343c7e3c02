/**
 * How a state machine's commands and state are stored. Format version 2 has nothing of what is in brackets.
 *
 *   a batch's body     "commands", outcomes, (version, records, and any commands that were left out)
 *   a snapshot         "commands" (and a `Header`), chunks that are each a series of values, (chunks that are each a batch)
 */
import { DataDirMismatchError } from "@pocketzoo/storage";
import { decode, encodeApart } from "@pocketzoo/transport";
import type { Entry, Zxid } from "@pocketzoo/zab";
import type { Batch } from "../../writes/batch.ts";
import { after, readSeries, SeriesWriter, withoutEscapes } from "./series.ts";

export const KIND = "commands";
const FIRST_CHUNK = Buffer.from(KIND);
/** A msgpack extension that starts no series. */
const BATCH_CHUNK = Buffer.of(0xd4, 0x1f, 0);
const CHUNK_BYTES = 256 * 1024;
/** The state holds commands at some depth of its own, so its limit is well above theirs. */
export const VALUE_DEPTH_MAX = 1000;
export const COMMAND_DEPTH_MAX = 200;

/** A series of commands; or for a change of members or version, the reason to refuse it, or null. */
export type Outcome = Uint8Array | string | null;

/** A digest of what `apply` gave for each command of an earlier entry. */
export type OutcomeRecord = [zxid: Zxid, digests: number[]];

/** By the place of a series in its batch: the commands that the leader took out for a peer of format version 2. */
export type LeftOut = Record<number, number[]>;

export type BatchBody = [
  kind: typeof KIND,
  outcomes: Outcome[],
  version?: number,
  records?: OutcomeRecord[],
  leftOut?: LeftOut,
];

interface Header {
  /** The ensemble's. Null until its first batch: the state is then each replica's initial one, and has no values. */
  readonly version: number | null;
  /** What `apply` gave here, for the entries whose record is still to come. */
  readonly unrecorded: readonly OutcomeRecord[];
}

export interface Snapshot extends Header {
  readonly series: readonly Uint8Array[];
  /** To be applied to the values. A tool that copies a directory has no `apply`, and leaves them so. */
  readonly batches: readonly (readonly [zxid: Zxid, body: BatchBody])[];
}

export const BLANK: Snapshot = { version: null, unrecorded: [], series: [], batches: [] };

/** Tells a state machine's snapshot from a tree's. */
export function isReplicaChunk(firstChunk: Uint8Array): boolean {
  return after(FIRST_CHUNK, firstChunk) !== undefined;
}

export function isReplicaEntry({ payload }: Entry): boolean {
  return payload !== null && decode<Batch>(payload)[1] === KIND;
}

export function asBatchBody(body: readonly unknown[]): BatchBody {
  return body[0] === KIND ? (body as BatchBody) : refuseTree();
}

export function encodeSnapshot({ version, unrecorded, series, batches }: Snapshot): Uint8Array[] {
  return [
    Buffer.concat([FIRST_CHUNK, encodeApart({ version, unrecorded } satisfies Header)]),
    ...series,
    ...batches.map((batch) => Buffer.concat([BATCH_CHUNK, encodeApart(batch)])),
  ];
}

/** Undefined if a value would change. */
export function encodeSnapshotOfVersion2(series: readonly Uint8Array[]): Uint8Array[] | undefined {
  const chunks: Uint8Array[] = [FIRST_CHUNK];
  for (const each of series) {
    const readable = withoutEscapes(each, "state");
    if (readable.leftOut.length > 0) return undefined;
    chunks.push(readable.series);
  }
  return chunks;
}

export function decodeSnapshot([first, ...chunks]: readonly Uint8Array[]): Snapshot {
  const header = (first && after(FIRST_CHUNK, first)) ?? refuseTree();
  return {
    ...(header.length > 0 ? decode<Header>(header) : { version: 1, unrecorded: [] }),
    series: chunks.filter((chunk) => !after(BATCH_CHUNK, chunk)),
    batches: chunks.flatMap((chunk) => after(BATCH_CHUNK, chunk) ?? []).map(decode<[Zxid, BatchBody]>),
  };
}

export function seriesOf(values: Iterable<unknown>): Uint8Array[] {
  const writer = new SeriesWriter(VALUE_DEPTH_MAX);
  const series: Uint8Array[] = [];
  for (const value of values) {
    writer.add(value);
    if (writer.bytes >= CHUNK_BYTES) series.push(writer.take());
  }
  if (writer.bytes > 0) series.push(writer.take());
  return series;
}

export function* valuesOf(series: readonly Uint8Array[]): Generator<unknown> {
  for (const each of series) yield* readSeries(each);
}

function refuseTree(): never {
  throw new DataDirMismatchError(
    "This data is a ZooKeeper tree's, not a state machine's. Give the replica a dataDir and peers of its own.",
  );
}
