/** Works out the variables that sourcing a shell script would set, without running it. */
import { existsSync } from "node:fs";
import { type Assignment, type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { refuse } from "../../exit.ts";
import { readText } from "../../files.ts";
import { type Alternatives, concat, expandWord, UNKNOWN, type Variables } from "./shell-words.ts";

const SOURCED_FILES_MAX = 32;

const DECLARES = /^(export|readonly|declare|typeset|local)$/;
const SETS_VARIABLES = /^(eval|read|mapfile|readarray|alias|builtin|trap)$/;
const ONLY_READS = /^(echo|test|\[|:)$/;

interface Script {
  readonly path: string;
  readonly text: string;
  mayHaveReturned: boolean;
}

export class ShellVariables implements Variables {
  readonly #values = new Map<string, Alternatives>();
  readonly #files = new Map<string, string>();
  readonly #functions = new Set<string>();
  readonly #mayBeUnset: readonly string[];
  #script: Script = { path: "", text: "", mayHaveReturned: false };
  #sourcedCount = 0;
  /** Whether the node being visited may not run, or may run in a subshell. */
  #isConditional = false;

  /** Any unset variable but those in `mayBeUnset` is unknown: whatever started ZooKeeper may have set it. */
  constructor(env: NodeJS.ProcessEnv, mayBeUnset: readonly string[]) {
    for (const [name, value] of Object.entries(env)) if (value !== undefined) this.#values.set(name, [value]);
    this.#mayBeUnset = mayBeUnset;
  }

  get(name: string): Alternatives | undefined {
    return this.#values.get(name);
  }

  expand(name: string): Alternatives {
    return this.get(name) ?? [this.#mayBeUnset.includes(name) ? "" : UNKNOWN];
  }

  set(name: string, values: Alternatives): void {
    const otherwise = this.#mayNotRun ? (this.get(name) ?? [""]) : [];
    this.#values.set(name, [...new Set([...otherwise, ...values])]);
    this.#files.set(name, this.#script.path);
  }

  /** The variable's name, with the file that set it last. */
  describe(name: string): string {
    const path = this.#files.get(name);
    return path ? `${name} in ${path}` : `the variable ${name}`;
  }

  source(path: string): void {
    const outer = this.#script;
    const text = readText(path, "JVM flags").replace(/\r\n?/g, "\n");
    this.#script = { path, text, mayHaveReturned: outer.mayHaveReturned };
    const tree = parse(text);
    if (++this.#sourcedCount > SOURCED_FILES_MAX) this.#fail(tree, "is sourced in a loop, or by too many files");
    // The parser's own message may quote a password.
    const [error] = tree.errors ?? [];
    if (error) this.#fail(error, "is not valid shell, is nested too deeply, or opens something that is never closed");
    for (const statement of tree.commands) this.#visit(statement);
    this.#script = outer;
  }

  get #mayNotRun(): boolean {
    return this.#isConditional || this.#script.mayHaveReturned;
  }

  #fail({ pos }: { readonly pos: number }, problem: string): never {
    const { path, text } = this.#script;
    return refuse(
      `Line ${text.slice(0, pos).split("\n").length} of ${path} ${problem}, ` +
        "so its JVM flags cannot be known without running it. " +
        'Write them as SERVER_JVMFLAGS="-Dname=value ...", or move the settings into zoo.cfg and remove the file.',
    );
  }

  /** Only a statement in the foreground, and the first command of `a && b`, are sure to take effect. */
  #visit(node: SyntaxNode, isConditional = false): void {
    const wasConditional = this.#isConditional;
    this.#isConditional ||= isConditional;
    if (node.type === "HereDoc" || node.type === "HereString") this.#fail(node, "has a here-document");
    if (node.type === "Function") this.#functions.add(node.name.value);
    if (node.type === "For" || node.type === "Select") this.set(node.name.value, [UNKNOWN]);

    if (node.type === "Command") this.#command(node);
    else if (node.type === "Word") expandWord(node, this);
    else if (node.type === "Statement") this.#visit(node.command, node.background);
    else forEachChild(node, (child) => this.#visit(child, node.type !== "AndOr" || child !== node.commands[0]));
    this.#isConditional = wasConditional;
  }

  #command(command: Command): void {
    for (const redirection of command.redirects) this.#visit(redirection);
    const words = [command.name ?? [], command.args].flat().filter((each) => each.type === "Word");
    const args = words.map((word) => expandWord(word, this).join(UNKNOWN));
    const [name = "", ...operands] = args;

    // `export` expands all its assignments before it makes any.
    const declared = command.args.filter((each) => each.type === "Assignment");
    const expanded = declared.map((each) => [each, expandWord(each.value, this)] as const);
    for (const [each, values] of expanded) this.#assign(each, values);
    const wasConditional = this.#isConditional;
    // An assignment before a command's name may last only for that command.
    this.#isConditional ||= command.name !== undefined;
    for (const each of command.prefix) if (each.type === "Assignment") this.#assign(each, expandWord(each.value, this));
    this.#isConditional = wasConditional;

    const fail = (problem: string): never => this.#fail(command, problem);
    if (name === "." || name === "source") {
      const [path = UNKNOWN] = operands;
      if (path.includes(UNKNOWN)) fail("sources a file whose path is computed");
      if (!this.#mayNotRun || existsSync(path)) this.source(path);
    } else if (name === "return" || name === "exit") {
      this.#script.mayHaveReturned = true;
    } else if (name === "unset") {
      for (const variable of operands) this.set(variable, [""]);
    } else if (SETS_VARIABLES.test(name) || this.#functions.has(name) || (name === "printf" && operands[0] === "-v")) {
      fail(`runs ${name}`);
    } else if (DECLARES.test(name) && operands.some((operand) => /[=\0]/.test(operand))) {
      fail(`gives ${name} something other than NAME=value (are quotes missing?)`);
    } else if (
      !ONLY_READS.test(name) &&
      args.some((arg) => /-D[\w.-]+\.\w|^[A-Z_]+(FLAGS|OPTS|OPTIONS)\b.*=/.test(arg))
    ) {
      fail("has a flag outside an assignment (are quotes missing, or is there a space around = or after \\?)");
    }
  }

  #assign({ name, append, index }: Assignment, values: Alternatives): void {
    this.set(name, index ? [UNKNOWN] : concat(append ? (this.get(name) ?? [""]) : [""], values));
  }
}
