import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Client, type ClientOptions, connect } from "@pocketzoo/client";
import { reservePort } from "../../test/support/ports.ts";
import { inLanes, pick } from "./measure.ts";
import { kill, type Scope } from "./scope.ts";
import type { Server } from "./servers.ts";

export const HOST = "127.0.0.1";
export const SESSION_TIMEOUT_MS = 120_000;

export interface Shape {
  readonly voters?: number;
  readonly observers?: number;
  /** Further zoo.cfg keys. */
  readonly config?: Readonly<Record<string, string | number | boolean>>;
  readonly env?: NodeJS.ProcessEnv;
}

/** A peer's default of one second of silence, in a zoo.cfg's terms. */
export const ONE_SECOND_TIMEOUT: Shape = { config: { tickTime: 200 } };

/** One server process. */
export class Member {
  readonly id: number;
  readonly port: number;
  /** Where it listens for the other servers. */
  readonly address: string;
  readonly dataDir: string;
  readonly #spawn: () => ChildProcess;
  #child: ChildProcess | undefined;

  constructor(id: number, port: number, address: string, dataDir: string, spawn: (dataDir: string) => ChildProcess) {
    this.id = id;
    this.port = port;
    this.address = address;
    this.dataDir = dataDir;
    this.#spawn = () => spawn(dataDir);
  }

  /** Resolves once it has accepted a session. */
  async start(): Promise<void> {
    mkdirSync(this.dataDir, { recursive: true });
    writeFileSync(join(this.dataDir, "myid"), `${this.id}\n`);
    const exited = new AbortController();
    this.#child = this.#spawn();
    once(this.#child, "exit").then(
      () => exited.abort(),
      (error) => exited.abort(error),
    );
    try {
      await (await this.connect({ signal: exited.signal })).close();
    } catch (cause) {
      const log = readFileSync(`${this.dataDir}.log`, "utf8").slice(-1000);
      throw new Error(`Server ${this.id} did not start. Its log ends:\n${log}`, { cause });
    }
  }

  async kill(): Promise<void> {
    if (this.#child) await kill(this.#child);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  residentMiB(): number {
    return Number(execFileSync("ps", ["-o", "rss=", "-p", `${this.#child?.pid}`])) / 1024;
  }

  connect(options?: ClientOptions): Promise<Client> {
    return connect(`${HOST}:${this.port}`, {
      sessionTimeoutMs: SESSION_TIMEOUT_MS,
      connectTimeoutMs: 60_000,
      ...options,
    });
  }

  async state(): Promise<{ mode: string | undefined; epoch: number }> {
    const socket = createConnection(this.port, HOST);
    socket.write("srvr");
    const answer = await text(socket);
    const zxid = /^Zxid: (\w+)/m.exec(answer)?.[1];
    if (!zxid) throw new Error(`Server ${this.id} is not serving: ${answer}`);
    return { mode: /^Mode: (\w+)/m.exec(answer)?.[1], epoch: Number(BigInt(zxid) >> 32n) };
  }
}

/** Server processes on loopback, with their data on disk. */
export class Cluster {
  readonly server: Server;
  readonly members: readonly Member[];
  #turn = 0;

  private constructor(server: Server, members: readonly Member[]) {
    this.server = server;
    this.members = members;
  }

  static async start(scope: Scope, server: Server, shape?: Shape): Promise<Cluster> {
    const cluster = await Cluster.configure(scope, server, shape);
    await Promise.all(cluster.members.map((member) => member.start()));
    return cluster;
  }

  static async configure(scope: Scope, server: Server, shape: Shape = {}): Promise<Cluster> {
    const { voters = 3, observers = 0, config, env } = shape;
    const [command, ...flags] = server.command;
    const spawn = (dataDir: string): ChildProcess => {
      const log = openSync(`${dataDir}.log`, "a");
      const child = scope.spawn(command, [...flags, `${dataDir}.cfg`], { stdio: ["ignore", log, log], env });
      closeSync(log);
      return child;
    };
    const root = scope.directory();
    const roleOf = (id: number): string => (id > voters ? "observer" : "participant");
    const members = await inLanes(voters + observers, 1, async (index) => {
      const [port, linkPort] = [await reservePort(), await reservePort()];
      return new Member(index + 1, port, `${HOST}:${linkPort}`, join(root, `server-${index + 1}`), spawn);
    });
    const lines: Record<string, string> = {};
    for (const { id, address } of members) lines[`server.${id}`] = `${address}:${await reservePort()}:${roleOf(id)}`;

    for (const { id, port, dataDir } of members) {
      const keys = Object.entries({
        tickTime: 2000,
        initLimit: 10,
        syncLimit: 5,
        maxClientCnxns: 0,
        maxSessionTimeout: SESSION_TIMEOUT_MS,
        dataDir,
        clientPort: port,
        clientPortAddress: HOST,
        peerType: roleOf(id),
        ...lines,
        ...config,
      });
      writeFileSync(`${dataDir}.cfg`, keys.map(([key, value]) => `${key}=${value}\n`).join(""));
    }
    return new Cluster(server, members);
  }

  /** Goes round the members. */
  connect(options?: ClientOptions): Promise<Client> {
    return pick(this.members, this.#turn++).connect(options);
  }

  async find(mode: "leader" | "follower" | "observer"): Promise<Member> {
    for (const member of this.members) if ((await member.state()).mode === mode) return member;
    throw new Error(`${this.server.name} has no ${mode}.`);
  }
}
