/** Which way imports may point. */
import { posix } from "node:path";
import { SCOPE } from "./workspace.ts";

/** The workspace packages that each package may import. */
const ALLOWED: Readonly<Record<string, readonly string[]>> = {
  utilities: [],
  protocol: ["utilities"],
  core: ["utilities", "protocol"],
  zab: [],
  transport: ["utilities", "protocol"],
  storage: ["utilities", "transport", "zab"],
  replication: ["utilities", "protocol", "transport", "zab", "storage"],
  client: ["utilities", "protocol"],
  recipes: ["utilities", "client"],
  peer: ["utilities", "protocol", "transport", "core", "zab", "storage", "replication", "client", "recipes"],
  testing: ["utilities", "protocol", "replication", "client", "peer"],
  cli: ["utilities", "protocol", "transport", "core", "zab", "storage", "replication", "client", "recipes", "peer"],
  all: ["client", "recipes", "peer", "replication", "testing"],
};
const WITHOUT_THIRD_PARTIES = ["utilities", "protocol", "core", "zab", "client", "recipes"];
/** The one exception, which is loaded only when a job has a cron pattern. */
const CRON_PARSER = "recipes/src/jobs/timetables/cron.ts";
/** The simulator runs this code, so it is handed its disk, network and threads. */
const WITHOUT_IO =
  /^(?:(?:utilities|protocol|core|zab)\/src\/|replication\/src\/logic\/|peer\/src\/(?:(?:state|changes|clients|sessions|admin)\/|(?:peer-logic|logic|settings)\.ts))/;
const NODE_MODULES_WITHOUT_IO = ["node:assert", "node:buffer", "node:crypto", "node:events", "node:util", "node:zlib"];
/** Uses node:net to parse and match addresses, and opens no socket. */
const ADDRESS_MATCHER = "core/src/access/networks.ts";
/** The one module that reads Node's clocks and timers. biome.json keeps the others from the globals. */
const CLOCK = "utilities/src/clock.ts";
/** The command has a process of its own, and the page's script runs in a browser. */
const NEVER_UNDER_FAKE_CLOCKS = /^cli\/|\/http\/page\/browser\//;
const FAKEABLE = /(?<!^\s*(?:\/?\*|\/\/).*)\b(?:process\.(?:hrtime|nextTick)|AbortSignal\.timeout|node:timers)\b/gm;

/** Statements at the start of a line, and calls outside comments. */
const IMPORT =
  /^(?:import|export)\b[^;"=]*?\bfrom "([^"]+)"|^import "([^"]+)"|(?<!^\s*(?:\/?\*|\/\/).*)\b(?:import|require|getBuiltinModule)\(\s*"([^"]+)"/gm;

/** What is wrong with a source file's imports. `file` is relative to packages/, with forward slashes. */
export function importProblems(file: string, text: string, dependencies: readonly string[]): string[] {
  return [...text.matchAll(IMPORT)].flatMap((match) => {
    const specifier = match[1] ?? match[2] ?? match[3] ?? "";
    const problem = problemOf(file, specifier, dependencies);
    return problem ? [`packages/${file} imports ${specifier}: ${problem}.`] : [];
  });
}

/** The clocks and timers that test runners fake, other than the globals, which the linter finds. */
export function clockProblems(file: string, text: string): string[] {
  if (file === CLOCK || NEVER_UNDER_FAKE_CLOCKS.test(file)) return [];
  return (text.match(FAKEABLE) ?? []).map(
    (name) => `packages/${file} uses ${name}: test runners fake it, so use ${CLOCK}.`,
  );
}

function problemOf(file: string, specifier: string, dependencies: readonly string[]): string | undefined {
  const [owner = ""] = file.split("/");
  const isPure = WITHOUT_IO.test(file);
  if (specifier.startsWith(".")) {
    const home = `${owner}/src/`;
    const target = posix.join(posix.dirname(file), specifier);
    if (isPure && !WITHOUT_IO.test(target) && target !== `${home}errors.ts`)
      return "code that does no I/O imports only its like";
    return target.startsWith(home) || target === `${owner}/package.json` ? undefined : `that is outside ${home}`;
  }
  if (specifier.startsWith("node:")) {
    if (file === CLOCK) return undefined;
    if (specifier === "node:net" && file === ADDRESS_MATCHER) return undefined;
    return isPure && !NODE_MODULES_WITHOUT_IO.includes(specifier) ? "this code does no I/O" : undefined;
  }
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (name.startsWith(SCOPE)) {
    const allowed = ALLOWED[owner] ?? [];
    if (!allowed.includes(name.slice(SCOPE.length))) return `${owner} may import ${allowed.join(", ") || "no package"}`;
  } else if (WITHOUT_THIRD_PARTIES.includes(owner) && file !== CRON_PARSER) {
    return `${owner} takes no third-party dependency`;
  }
  return dependencies.includes(name) ? undefined : `${name} is not among the package's dependencies`;
}
