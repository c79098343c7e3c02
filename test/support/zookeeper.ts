import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "@pocketzoo/client";

/** TLS needs Netty, which the first jar's manifest does not bring in whole. */
const NETTY = [
  "buffer",
  "codec",
  "common",
  "handler",
  "resolver",
  "transport",
  "transport-native-epoll",
  "transport-native-unix-common",
];
const CLASS_PATH = ["zookeeper", ...NETTY.map((part) => `netty-${part}`)]
  .map((jar) => `/usr/share/java/${jar}.jar`)
  .join(":");
const MAIN_CLASS = "org.apache.zookeeper.server.quorum.QuorumPeerMain";
const HOST = "127.0.0.1";
const START_TIMEOUT_MS = 60_000;

export interface ZooKeeperOptions {
  /** One server runs standalone. */
  size?: number;
  /** Further zoo.cfg keys, for every server. */
  config?: Record<string, string | number | boolean>;
  /** Further JVM system properties. */
  properties?: Record<string, string | number | boolean>;
  /** Passwords by user name, for SASL DIGEST-MD5. */
  saslUsers?: Record<string, string>;
}

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** One JVM, which can be killed and started again on the same data. */
function javaServer(port: number, dataDir: string, javaArguments: string[]) {
  let kill = async () => {};
  return {
    port,
    dataDir,
    address: `${HOST}:${port}`,
    /** Rejects if the JVM cannot start or ends by itself. */
    exited: new Promise<never>(() => {}),
    start() {
      const child = spawn("java", javaArguments, { stdio: ["ignore", "ignore", "pipe"] });
      let log = "";
      child.stderr.on("data", (text) => {
        log = (log + text).slice(-4000);
      });
      const killNow = () => child.kill("SIGKILL");
      process.on("exit", killNow);
      this.exited = once(child, "close").then(() => Promise.reject(new Error(`ZooKeeper has ended.\n${log}`)));
      const ended = this.exited.catch(() => void process.off("exit", killNow));
      kill = () => {
        killNow();
        return ended;
      };
    },
    kill: () => kill(),
  };
}

/** Starts Debian's Apache ZooKeeper on free loopback ports, with short ticks and every optional feature on. */
export async function startZooKeeper({ size = 1, config, properties, saslUsers }: ZooKeeperOptions = {}) {
  const root = await mkdtemp(join(tmpdir(), "zookeeper-"));
  const ports = await freePorts(3 * size);
  const ids = Array.from({ length: size }, (_, index) => index + 1);
  const members = ids.map((id) => {
    const [client, quorum, election] = ports.slice(3 * id - 3);
    return `server.${id}=${HOST}:${quorum}:${election};${HOST}:${client}`;
  });

  const jaasFile = join(root, "jaas.conf");
  const users = Object.entries(saslUsers ?? {}).map(([user, password]) => `user_${user}="${password}"`);
  await writeFile(
    jaasFile,
    `Server { org.apache.zookeeper.server.auth.DigestLoginModule required ${users.join(" ")}; };`,
  );
  const flags = Object.entries({
    "zookeeper.admin.enableServer": false,
    "zookeeper.extendedTypesEnabled": true,
    "znode.container.checkIntervalMs": 200,
    ...(saslUsers && {
      "java.security.auth.login.config": jaasFile,
      "zookeeper.authProvider.1": "org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
    }),
    ...properties,
  }).map(([key, value]) => `-D${key}=${value}`);

  const servers = await Promise.all(
    ids.map(async (id) => {
      const port = ports[3 * id - 3] as number;
      const dataDir = join(root, `server-${id}`);
      const settings = Object.entries({
        dataDir,
        tickTime: 200,
        initLimit: 50,
        syncLimit: 10,
        maxSessionTimeout: 60_000,
        maxClientCnxns: 0,
        "4lw.commands.whitelist": "*",
        ...(size === 1 && { clientPort: port, clientPortAddress: HOST }),
        ...config,
      }).map(([key, value]) => `${key}=${value}`);
      const configFile = join(dataDir, "zoo.cfg");
      await mkdir(dataDir);
      await writeFile(join(dataDir, "myid"), `${id}\n`);
      await writeFile(configFile, [...settings, ...(size === 1 ? [] : members), ""].join("\n"));
      return javaServer(port, dataDir, ["-XX:+UseSerialGC", ...flags, "-cp", CLASS_PATH, MAIN_CLASS, configFile]);
    }),
  );

  async function close() {
    await Promise.all(servers.map((server) => server.kill()));
    await rm(root, { recursive: true, force: true });
  }

  const starting = new AbortController();
  try {
    for (const server of servers) server.start();
    for (const { address, exited } of servers) {
      const options = { connectTimeoutMs: START_TIMEOUT_MS, signal: starting.signal };
      await (await Promise.race([connect(address, options), exited])).close();
    }
  } catch (error) {
    starting.abort();
    await close();
    throw error;
  }
  return { servers, members, connectString: servers.map((server) => server.address).join(","), close };
}
