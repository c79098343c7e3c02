import manifest from "../package.json" with { type: "json" };
import type { Command } from "./command.ts";
import { Exit, exitCodeOf, refuse } from "./exit.ts";
import { columns, report, toJson, writeLines } from "./output.ts";

/** Each command is loaded on demand, so that `serve` starts fast and stays small. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<Command>]> = {
  serve: ["Run one peer in the foreground", async () => (await import("./commands/serve.ts")).serve],
};

/** Runs the command line `argv`, which lacks the program's name, and resolves with the exit code. */
export async function main(argv: string[]): Promise<number> {
  const json = argv.includes("--json");
  for (const stream of [process.stdout, process.stderr]) stream.on("error", ignore);
  try {
    return await dispatch(argv, json);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    writeLines(process.stderr, [json ? toJson({ error: { code, message } }) : `pocketzoo: ${message}`]);
    return exitCodeOf(error);
  }
}

function ignore(): void {}

async function dispatch(argv: string[], json: boolean): Promise<number> {
  const [first = "--help", ...rest] = argv;
  if (first === "help") return dispatch([...rest, "--help"], json);
  if (first === "--version") {
    report({ json }, { version: manifest.version }, [manifest.version]);
    return Exit.ok;
  }
  const names = Object.keys(COMMANDS);
  const name = names.find((each) => each.split(" ").every((word, at) => word === argv[at]));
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
    "Exit codes: 0 done, 1 failed, 2 bad arguments or settings, 3 no server or no quorum, 4 no such znode,",
    "5 conflict, 6 not allowed, 7 the check's answer is no.",
  ];
}
