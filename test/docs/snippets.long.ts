import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { startTestEnsemble } from "@pocketzoo/testing";
import { ROOT } from "../../scripts/workspace.ts";
import { reserveAddresses } from "../support/ports.ts";
import { PATIENCE_MS } from "../support/until.ts";
import { blocksOf } from "./pages.ts";
import { CONTEXT, programOf, SNIPPETS } from "./programs.ts";
import { makeProject } from "./project.ts";

const SECRET = "sixteen characters or more";
/** Node 20 prints this for any program that uses node:test's mock timers. */
const MOCK_TIMERS_NOTICE =
  /^\(node:\d+\) ExperimentalWarning: The MockTimers API .*\n\(Use `node --trace-warnings .*\n/;

function node(cwd: string, ...args: string[]) {
  const env = { ...process.env, ZOO_ID: "1", ZOO_SECRET: SECRET };
  return promisify(execFile)(process.execPath, args, { cwd, env, timeout: PATIENCE_MS });
}

/** Moves the hosts, ports and directories of a deployment to loopback and the working directory. */
async function onThisMachine(code: string): Promise<string> {
  const addresses = await reserveAddresses(3);
  return code
    .replace(/"app(?:-(\d))?:2888"/g, (_, id = 1) => `"${addresses[id]}"`)
    .replace("clientPort: 2181", "clientPort: 0")
    .replace(/\/(var\/lib|etc)\/(app|pocketzoo)/g, ".");
}

// guide.long.ts runs the service, which needs its replicas.
const alone = SNIPPETS.filter(({ isExcused, code }) => !isExcused && !code.startsWith("// service.mjs"));

describe("every snippet runs, and ends by itself", { concurrency: 2 }, () => {
  for (const snippet of alone) {
    test(`${snippet.page}:${snippet.line}`, async (t) => {
      const zoo = snippet.code.includes("127.0.0.1:2181") ? await startTestEnsemble() : undefined;
      t.after(() => zoo?.close());
      const program = (await onThisMachine(programOf(snippet))).replaceAll("127.0.0.1:2181", zoo?.connectString);
      const file = snippet.language.startsWith("t") ? "program.mts" : "program.mjs";
      const cwd = makeProject(t, { [file]: program, ...CONTEXT });

      const { stderr } = await node(cwd, "--import", "tsx", file);

      assert.equal(stderr.replace(MOCK_TIMERS_NOTICE, ""), "");
    });
  }
});

test("serve accepts the manual's zoo.cfg", async (t) => {
  const { code } = blocksOf("docs/zookeeper.md").find(({ language }) => language === "ini");
  const cwd = makeProject(t, { "zoo.cfg": await onThisMachine(code), myid: "1", secret: SECRET });

  const { stdout } = await node(cwd, join(ROOT, "dist/cli.js"), "serve", "zoo.cfg", "--check");

  assert.match(stdout, /zoo-3:2888/);
});
