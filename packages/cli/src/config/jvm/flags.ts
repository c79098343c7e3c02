/** The system properties that ZooKeeper's start scripts would pass to Java. */
import { realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { refuse } from "../../exit.ts";
import { ShellVariables } from "./shell-variables.ts";
import { UNKNOWN } from "./shell-words.ts";

/** The variables of zkServer.sh, Debian's init script and Kafka's scripts, each in the order of its command line. */
const LAUNCHERS = [
  ["SERVER_JVMFLAGS", "JVMFLAGS"],
  ["JAVA_OPTS", "ZOOMAIN"],
  ["KAFKA_HEAP_OPTS", "KAFKA_JVM_PERFORMANCE_OPTS", "KAFKA_JMX_OPTS", "KAFKA_LOG4J_OPTS", "KAFKA_OPTS", "EXTRA_ARGS"],
];
/** Java reads these itself, before and after its command line, and understands quotes in them. */
const BEFORE = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"];
const AFTER = ["_JAVA_OPTIONS"];
const VARIABLES = [...BEFORE, ...LAUNCHERS.flat(), ...AFTER];

const TAKES_ARGUMENT = /^(-cp|-classpath|-p|--(add-[a-z]+|(class|module)-path))$/;
const READS_FILE = /^(@|-XX:(Flags|VMOptionsFile)=|-Djava\.security\.properties=)/;
const SETTING = /(zookeeper|java\.security)\.[\w.-]+=/i;

export interface SystemProperty {
  /** The value, or undefined if it cannot be known without running a script. */
  readonly value: string | undefined;
  /** The variable, and its file if any. */
  readonly origin: string;
}

type Properties = Map<string, SystemProperty>;

/** The properties come from the environment, and from the scripts that belong to the zoo.cfg at `configPath`. */
export function readSystemProperties(configPath: string | undefined, env: NodeJS.ProcessEnv): Properties {
  const directory = configPath === undefined ? undefined : dirname(resolve(configPath));
  const variables = new ShellVariables({ ZOOCFGDIR: directory, ...env }, [...VARIABLES, "CLIENT_JVMFLAGS"]);
  if (directory) for (const path of scriptsOf(directory, env)) variables.source(path);

  const read = (names: string[]): Properties => new Map(names.flatMap((name) => [...propertiesOf(name, variables)]));
  const commandLine: Properties = new Map();
  for (const [name, property] of LAUNCHERS.flatMap((names) => [...read(names)])) {
    const other = commandLine.get(name);
    const isDisputed = other && other.value !== property.value;
    commandLine.set(
      name,
      isDisputed ? { value: undefined, origin: `${other.origin} and ${property.origin}` } : property,
    );
  }
  return new Map([...imageProperties(env), ...read(BEFORE), ...commandLine, ...read(AFTER)]);
}

/** The scripts, in the order that they are sourced: Debian's, then those of zkEnv.sh. */
function scriptsOf(configDirectory: string, env: NodeJS.ProcessEnv): Set<string> {
  const paths = [env.ZOOCFGDIR || configDirectory, configDirectory].flatMap((directory) => [
    join(directory, "environment"),
    ...(/^\/etc\/zookeeper(\/|$)/.test(directory) ? ["/etc/default/zookeeper"] : []),
    join(directory, "zookeeper-env.sh"),
    join(directory, "java.env"),
  ]);
  const files = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return new Set(new Map(files.map((path) => [realpathSync(path), path])).values());
}

/** The official image adds these to the zoo.cfg that it generates. */
function imageProperties({ ZOO_CFG_EXTRA = "" }: NodeJS.ProcessEnv): [string, SystemProperty][] {
  return [...ZOO_CFG_EXTRA.matchAll(/([^\s=]+)=(\S*)/g)].map(([, key, value]) => [
    `zookeeper.${key}`,
    { value, origin: "the variable ZOO_CFG_EXTRA" },
  ]);
}

/** A property is known only if every branch of the scripts gives it the same value. */
function propertiesOf(variable: string, variables: ShellVariables): Properties {
  const origin = variables.describe(variable);
  const hasQuoting = BEFORE.includes(variable) || AFTER.includes(variable);
  const branches = (variables.get(variable) ?? []).map((text) => parseFlags(splitFlags(text, hasQuoting), origin));
  return new Map(
    branches.flatMap((branch) =>
      [...branch].map(([name, value]) => {
        const isKnown = !value.includes(UNKNOWN) && branches.every((other) => other.get(name) === value);
        return [name, { value: isKnown ? value : undefined, origin }];
      }),
    ),
  );
}

function splitFlags(text: string, hasQuoting: boolean): string[] {
  if (!hasQuoting) return text.match(/\S+/g) ?? [];
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((flag) => flag.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** Errors quote no flag, since it may hold a password. */
function parseFlags(flags: string[], origin: string): Map<string, string> {
  const properties = new Map<string, string>();
  flags.forEach((flag, index) => {
    const previous = flags[index - 1] ?? "";
    const fail = (problem: string): never => refuse(`Flag ${index + 1} of ${origin} ${problem}.`);
    const [, name, value = ""] = /^-D([^=]*)(?:=(.*))?$/s.exec(flag) ?? [];
    if (READS_FILE.test(flag)) fail("reads more settings from a file. Write those that matter into zoo.cfg instead");
    if (TAKES_ARGUMENT.test(previous) && !flag.startsWith("-")) return;
    if (/^-?\0/.test(flag) || name?.includes(UNKNOWN)) {
      fail("comes from a command or an unset variable, and may bear on security. Write it out, or set the variable");
    }
    const isSplitValue = SETTING.test(previous) && !/^(-|\\$|org\.apache\.)/.test(flag);
    const isWellFormed = name === undefined ? !SETTING.test(flag) : !/-D(zookeeper|java)\./.test(flag.slice(2));
    if (isSplitValue || !isWellFormed) fail("is not of the form -Dname=value. Check its spaces, dashes and quotes");
    if (name !== undefined) properties.set(name, value);
  });
  return properties;
}
