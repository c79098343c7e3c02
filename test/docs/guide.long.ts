/** Follows the guide as a reader does, with its program and its shell commands. Only the ports differ. */
import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { promisify } from "node:util";
import { reservePort } from "../support/ports.ts";
import { PATIENCE_MS, until } from "../support/until.ts";
import { blocksOf } from "./pages.ts";
import { makeProject } from "./project.ts";

const REPLICAS = [1, 2, 3];
const ports = new Map<string, number>();
for (const port of ["7001", "7002", "7003", "7101", "7102", "7103"]) ports.set(port, await reservePort());

/** The guide's block of code that holds this text. */
function block(text: string): string {
  return blocksOf("docs/guide.md")
    .find(({ code }) => code.includes(text))
    .code.replace(/\b7[01]0[123]\b/g, (port) => `${ports.get(port)}`)
    .replace("7100 + number", `[${REPLICAS.map((number) => ports.get(`710${number}`))}][number - 1]`);
}

test("the guide's service runs, is deployed again, recovers from a lost quorum, and is restored", async (t) => {
  const running = new Map<number, ChildProcess>();
  // Hooks run in this order, and the folder can only go once nothing writes to it.
  t.after(() => Promise.all([...running.values()].map((child) => child.kill("SIGKILL") && once(child, "exit"))));
  const cwd = makeProject(t, { "service.mjs": block("// service.mjs") });
  const lines: string[] = [];

  function start(...numbers: number[]) {
    for (const number of numbers) {
      const env = { REPLICA: `${number}` };
      const child = spawn(process.execPath, ["service.mjs"], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
      createInterface(child.stdout).on("line", (line) => lines.push(line));
      running.set(number, child);
    }
  }
  async function stop(...numbers: number[]) {
    for (const number of numbers) {
      running.get(number).kill("SIGINT");
      assert.deepEqual(await once(running.get(number), "close"), [0, null]);
      running.delete(number);
    }
  }
  async function shell(commands: string): Promise<string> {
    const [server] = block("export POCKETZOO_SERVER").split("\n");
    const script = `${server}\n${commands.replaceAll("npx pocketzoo", "node node_modules/pocketzoo/dist/cli.js")}`;
    return (await promisify(execFile)("sh", ["-ec", script], { cwd, timeout: PATIENCE_MS })).stdout;
  }
  const status = () =>
    shell("npx pocketzoo status").then(
      (stdout) => ({ code: 0, stdout }),
      (failure) => failure,
    );
  const healthy = () => until("status exits with 0", async () => (await status()).code === 0);
  function printed(text: string) {
    const from = lines.length;
    return until(`"${text}" is printed`, () => lines.slice(from).some((line) => line.includes(text)));
  }

  start(...REPLICAS);
  await printed("Hello from replica");
  await healthy();
  assert.match(await shell(block("create -p /greeting")), /\/tick[\s\S]*\/mail/);
  await printed("Ahoy from replica");

  writeFileSync(join(cwd, "service.mjs"), block("// service.mjs").replace("from replica", "from the new replica"));
  for (const number of REPLICAS) {
    await shell(block("safe-to-stop").replace(`${ports.get("7101")}`, `${ports.get(`710${number}`)}`));
    await stop(number);
    start(number);
    await healthy();
  }
  await printed("Ahoy from the new replica");
  const seconds = [...new Set(lines.map((line) => Date.parse(/for (\S+)\.$/.exec(line)[1])))];
  assert.equal(seconds.length, lines.length, "An orderly deploy repeats no item.");

  await stop(2, 3);
  await shell(block("rm -r"));
  start(2, 3);
  await until("status advises a recovery", async () => (await status()).stdout.includes("pocketzoo recover"));
  await shell(block("pocketzoo recover"));
  await printed("Ahoy from the new replica");

  await shell(block("pocketzoo backup"));
  await shell(`npx pocketzoo set /greeting '"Oops"'`);
  await stop(...REPLICAS);
  await shell(block("pocketzoo restore"));
  start(...REPLICAS);
  await printed("Ahoy from the new replica");
});
