import type { TreeSettings } from "@pocketzoo/core";
import type {
  BaseOptions,
  DiscoveryOptions,
  LinkCredentials,
  NetworkOptions,
  PeerListOptions,
} from "@pocketzoo/replication";
import type { CipherOptions, TlsOptions } from "@pocketzoo/transport";
import type { AuditRecord } from "../clients/audit-log.ts";
import type { ClientLimits, ReportedTicks } from "../settings.ts";
import type { ClientAuth, TlsVersion } from "../worker/options.ts";

/**
 * Give every peer the same limits.
 *
 * @interface
 */
export type LimitOptions = Partial<
  ClientLimits &
    Pick<TreeSettings, "pathDepthMax" | "multiOperationsMax" | "watchesPerClientMax"> & {
      /**
       * The most that the tree may take, counting paths, data, ACLs, nodes and sessions. At least 1 MiB. The leader
       * applies the smallest figure of all members, down ones too. Past it, writes that grow the tree get
       * `QuotaExceededError`, apart from requests of up to 4 KiB that add only ephemerals and containers, which may use
       * an eighth more.
       *
       * The default is a quarter of the peer's share of memory, or a sixteenth with `memory: true`. That share is the
       * least of the machine's memory, the container's limit and what `ulimit -d` and `-v` leave, divided among the
       * peers that one thread has started, less 64 MiB for each.
       *
       * The disk is a second bound: a third of its room, since two snapshots and a log must fit. The room is the
       * volume's free space plus the peer's own files, less a margin of a sixteenth, at most 32 MiB.
       */
      treeBytesMax: number;
      /**
       * Memory for the latest changes, from which feeds resume. A change takes 104 bytes besides its path and value. A
       * feed that needs older ones starts over with a reset. Default: 32 MiB, or a quarter of `treeBytesMax` if that is
       * less.
       */
      historyBytesMax: number;
    }
>;

/** What `joinEnsemble`, `startPeer` and `startEnsemble` share. */
export interface CommonOptions extends BaseOptions {
  /** Serves ZooKeeper clients over TCP; 0 picks a free port. Default: none. */
  clientPort?: number;
  /** Where `clientPort` listens. "*" is every interface. Default: "127.0.0.1". */
  clientHost?: string;
  /** Serves clients over TLS. Needs `clientTls`. */
  secureClientPort?: number;
  /** Where `secureClientPort` listens. Default: `clientHost`. */
  secureClientHost?: string;
  /**
   * The certificates of `secureClientPort`. `clientAuth` says whether clients need one: it defaults to "need" with a
   * `ca`, and to "none" without. `minVersion`, `maxVersion` and `ciphers` are as in `tls.createServer`.
   */
  clientTls?: TlsOptions &
    CipherOptions & { clientAuth?: ClientAuth; minVersion?: TlsVersion; maxVersion?: TlsVersion };
  /** The shortest session timeout that is granted. Default: 1,000. */
  minSessionTimeoutMs?: number;
  /**
   * The longest session timeout that is granted, and so how long a recovery waits before it serves. Default: 120,000.
   */
  maxSessionTimeoutMs?: number;
  /**
   * How long the application's thread may be blocked before its sessions stop being renewed. If the process that hosts
   * a shared peer ends meanwhile, only the session timeout is left. At least 100. Default: 30,000.
   */
  maxStallMs?: number;
  /** How often empty containers and lapsed TTL nodes are deleted. Default: 10,000. */
  sweepIntervalMs?: number;
  /** Without a quorum, serve possibly stale reads to clients that ask for that. Default: false. */
  readOnlyMode?: boolean;
  /** Accept the reconfig request from clients that its ACL allows. Default: true. */
  reconfigEnabled?: boolean;
  /** The four-letter words to answer beside `srvr` and `zoos`; "*" stands for all. */
  fourLetterWords?: readonly string[];
  /**
   * `user:base64(sha1("user:password"))`: this digest identity passes every ACL. `digestAclEntry(user, password).id`
   * gives that text.
   */
  superDigest?: string;
  /** SASL DIGEST-MD5 passwords, by user name. */
  saslUsers?: Readonly<Record<string, string>>;
  /**
   * Refuse TCP clients without an identity in one of these schemes: "digest", "ip", "sasl" or "x509". At least one must
   * be provable: "sasl" needs `saslUsers`, and "x509" a `clientTls.ca`. True means those two, since any digest login
   * succeeds. Default: false.
   */
  requireAuthentication?: boolean | readonly string[];
  /** Check no ACL. Default: false. */
  skipAcl?: boolean;
  /** Refuse writes past a quota's hard limit. Default: false. */
  enforceQuota?: boolean;
  /** Allow nodes with `ttlMs`. Default: true. */
  ttlNodes?: boolean;
  /** Called for each change that a client of this peer asks for. Default: nothing is recorded. */
  audit?: (record: AuditRecord) => void;
  /** What the four-letter command `conf` reports. It has no other effect. Default: the peer's own ticks. */
  reportedTicks?: ReportedTicks;
  /** Bounds on requests, connections and the tree. */
  limits?: LimitOptions;
}

/** The options of `startPeer`. */
export interface PeerOptions extends CommonOptions, NetworkOptions, PeerListOptions {}

/** The options of `joinEnsemble`. */
export interface JoinOptions extends CommonOptions, NetworkOptions, DiscoveryOptions {}

/**
 * What `updateCredentials` replaces. What is left out stays as it is.
 *
 * New certificates are refused if they could not link with themselves, are outside their dates, or no longer name the
 * peer's host.
 */
export interface Credentials extends LinkCredentials {
  clientTls?: TlsOptions | undefined;
}

/** The options of `startEnsemble`. Peer N uses `dataDir/peer-N`, and the given ports plus N - 1. */
export interface EnsembleOptions extends CommonOptions {
  /** Voters, at most 15. A `dataDir` keeps the size that it was founded with. Default: 3. */
  size?: number;
  /** At most 15. Default: 0. */
  observers?: number;
}
