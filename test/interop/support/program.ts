import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";

const ERROR_LENGTH_KEPT = 4000;

/** A child process that takes lines and prints lines. It is killed when the test ends. */
export function startProgram(t: TestContext, command: string, args: readonly string[], env: object = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ended = once(child, "close");
  let errors = "";
  child.stderr.on("data", (text) => {
    errors = (errors + text).slice(-ERROR_LENGTH_KEPT);
  });
  const kill = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  t.after(kill);

  async function next(): Promise<string> {
    const { done, value } = await lines.next();
    if (!done) return value;
    await ended;
    throw new Error(`${command} has ended.\n${errors}`);
  }

  return {
    ended,
    kill,
    next,
    say: (line: string) => void child.stdin.write(`${line}\n`),
    /** Skips lines until one matches. */
    async until(pattern: RegExp): Promise<string> {
      for (;;) {
        const line = await next();
        if (pattern.test(line)) return line;
      }
    },
  };
}

export type Program = ReturnType<typeof startProgram>;
