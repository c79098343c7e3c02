import manifest from "../package.json" with { type: "json" };
import type { Command } from "./command.ts";
import { Exit, exitCodeOf, refuse } from "./exit.ts";
import { columns, report, toJsonLine, writeLines } from "./output.ts";
import { messageOf } from "./remedies.ts";

/** Each command is loaded on demand, so that `serve` starts fast and stays small. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<Command>]> = {
  serve: ["Run one peer in the foreground", async () => (await import("./commands/serve.ts")).serve],
  ls: ["List a znode's children", async () => (await import("./commands/read.ts")).ls],
  tree: ["List a znode and its descendants", async () => (await import("./commands/tree.ts")).tree],
  get: ["Print a znode's data", async () => (await import("./commands/read.ts")).get],
  stat: ["Print a znode's Stat", async () => (await import("./commands/read.ts")).stat],
  watch: ["Print a znode's events as they happen", async () => (await import("./commands/watch.ts")).watch],
  create: ["Create a znode", async () => (await import("./commands/write.ts")).create],
  set: ["Replace a znode's data", async () => (await import("./commands/write.ts")).set],
  rm: ["Delete a znode", async () => (await import("./commands/write.ts")).rm],
  locks: ["Show the held locks, or one lock's waiters", async () => (await import("./commands/locks.ts")).locks],
  jobs: ["Show the state of each scheduled job", async () => (await import("./commands/work.ts")).jobs],
  queues: ["Count each queue's items", async () => (await import("./commands/work.ts")).queues],
  sessions: ["List the ensemble's sessions", async () => (await import("./commands/sessions.ts")).showSessions],
  "sessions revoke": [
    "End a session once its lease has run out",
    async () => (await import("./commands/sessions.ts")).revoke,
  ],
  status: ["Show each peer's role, zxid and lag", async () => (await import("./commands/status.ts")).status],
  "safe-to-stop": [
    "Ask whether the quorum would outlast one peer",
    async () => (await import("./commands/status.ts")).safeToStop,
  ],
  "members list": ["List the ensemble's members", async () => (await import("./commands/members.ts")).listMembers],
  "members add": ["Add a peer, or change its address", async () => (await import("./commands/members.ts")).add],
  "members remove": ["Remove a peer", async () => (await import("./commands/members.ts")).remove],
  "members promote": ["Make an observer a voter", async () => (await import("./commands/members.ts")).promote],
  backup: ["Copy a data directory's tree to a file", async () => (await import("./commands/data.ts")).backUpData],
  restore: ["Found a new ensemble from a backup", async () => (await import("./commands/data.ts")).restoreData],
  recover: [
    "Found a new ensemble from the survivor of a lost quorum",
    async () => (await import("./commands/data.ts")).recoverData,
  ],
  import: ["Convert Apache ZooKeeper's data", async () => (await import("./commands/data.ts")).importData],
  verify: [
    "Check a data directory or a backup for damage",
    async () => (await import("./commands/data.ts")).verifyData,
  ],
};

/** Runs the command line `argv`, which lacks the program's name, and resolves with the exit code. */
export async function main(argv: string[]): Promise<number> {
  const json = argv.includes("--json");
  let outputFailure: Error | undefined;
  // A closed stdout, as with `head`, is not a failure, and a closed stderr must not stop a peer.
  process.stdout.on("error", (error) => {
    if (error.code !== "EPIPE") outputFailure ??= error;
  });
  process.stderr.on("error", () => {});
  try {
    const exitCode = await dispatch(argv, json);
    await new Promise((flushed) => process.stdout.write("", () => setImmediate(flushed)));
    if (outputFailure) throw outputFailure;
    return exitCode;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const message = messageOf(error);
    writeLines(process.stderr, [json ? toJsonLine({ error: { code, message } }) : `pocketzoo: ${message}`]);
    return exitCodeOf(error);
  }
}

async function dispatch(argv: string[], json: boolean): Promise<number> {
  const [first = "--help", ...rest] = argv;
  if (first === "help") return dispatch([...rest, "--help"], json);
  if (first === "--version") {
    report({ json }, { version: manifest.version }, [manifest.version]);
    return Exit.ok;
  }
  const names = Object.keys(COMMANDS);
  const name = names.findLast((each) => each.split(" ").every((word, at) => word === argv[at]));
  const [summary, load] = COMMANDS[name ?? ""] ?? [];
  if (name && summary && load) return (await load())(name, summary, argv.slice(name.split(" ").length));

  const group = names.filter((each) => each.startsWith(`${first} `));
  if (group.length === 0 && first !== "--help" && first !== "-h") {
    refuse(`${JSON.stringify(first.split("=")[0])} is not a command. The command comes first: see "pocketzoo --help".`);
  }
  const isAsked = argv.includes("--help") || argv.includes("-h");
  writeLines(isAsked ? process.stdout : process.stderr, overview(group.length > 0 ? group : names));
  return isAsked ? Exit.ok : Exit.usage;
}

function overview(names: readonly string[]): string[] {
  return [
    "Usage: pocketzoo COMMAND [arguments] [options]",
    "",
    ...columns(names.map((name) => [`  ${name}`, COMMANDS[name]?.[0] ?? ""])),
    "",
    'Every command takes --help and --json. "pocketzoo --version" prints the version.',
    "",
    "Exit codes: 0 done, 1 failed, 2 bad arguments or settings, 3 no server or no quorum, 4 no such znode",
    "or session, 5 conflict, 6 not allowed, 7 the check's answer is no.",
  ];
}
