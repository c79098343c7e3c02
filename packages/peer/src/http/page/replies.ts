/** What the handler answers the page, as JSON. Both sides are checked against it, so it imports nothing. */

export interface LatenciesJson {
  readonly buckets: readonly number[];
  readonly count: number;
}

export interface MemberReply {
  readonly id: number;
  readonly role: string;
  readonly state: string;
  readonly address: string;
  readonly zxid: string | undefined;
  readonly lag: number | undefined;
  readonly problem: string | undefined;
}

type Figure = "znodes" | "dataBytes" | "sessions" | "ephemerals" | "connections" | "watches" | "pendingRequests";

export interface StatusReply {
  readonly status: {
    readonly id: number;
    readonly role: string;
    readonly epoch: number;
    readonly isSafeToStop: boolean;
    readonly members: readonly MemberReply[];
  };
  readonly health: { readonly level: string; readonly summary: string };
  readonly metrics: Readonly<
    Record<Figure | "elections" | "received", number> & Record<"readLatency" | "writeLatency", LatenciesJson>
  >;
  /** By the peer's monotonic clock, and by its wall clock. */
  readonly atMs: number;
  readonly wallMs: number;
  readonly latencyBoundsMs: readonly number[];
}

/** A page of the rows that match a filter. */
export interface Table<Row> {
  readonly rows: readonly Row[];
  /** The index of its first row among those that match, and of the pages on either side. */
  readonly from: number;
  readonly previous: number | undefined;
  readonly next: number | undefined;
  readonly matchCount: number;
  readonly count: number;
}

/** The cells of a row are in the order of its fields. */
export interface OverviewReply {
  readonly locks: Table<Readonly<Record<"path" | "heldFor" | "label" | "who" | "holding" | "waiting", string>>>;
  readonly jobs: Table<Readonly<Record<"path" | "state" | "description" | "who" | "replicas", string>>>;
  readonly queues: Table<Readonly<Record<"path" | "waiting" | "delayed" | "running" | "dead" | "oldest", string>>>;
  readonly partitions: Table<Readonly<Record<"path" | "owner" | "who" | "heldFor", string>>>;
}

export type StatReply = Readonly<
  Record<"czxid" | "mzxid" | "pzxid" | "ephemeralOwner", string> &
    Record<"ctime" | "mtime" | "version" | "cversion" | "aversion" | "dataLength" | "numChildren", number>
>;

export interface DataPreview {
  readonly format: "text" | "json" | "hex";
  readonly text: string;
  /** Only the start of the data is shown. */
  readonly isCut: boolean;
}

export interface NodeReply {
  readonly revision: string;
  readonly path: string;
  readonly stat: StatReply;
  readonly data: DataPreview | undefined;
  readonly children: readonly string[];
  /** Where the following page of children starts, if there is one. */
  readonly next: string | undefined;
  /** It looks like a recipe's node, so there may be holders to ask for. */
  readonly isContended: boolean;
}

export type UnchangedReply = Pick<NodeReply, "revision">;

export type ContenderRow = Readonly<
  Record<"state" | "label" | "who" | "age" | "sessionId" | "token" | "kind", string> & {
    sinceMs: number;
    node: { path: string };
  }
>;

export interface HoldersReply {
  readonly contenders: Table<ContenderRow>;
  readonly holdingCount: number;
  /** Every child is among the contenders. */
  readonly coversChildren: boolean;
  readonly job: { readonly state: string; readonly description: string } | undefined;
}
