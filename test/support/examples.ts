import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startTestEnsemble } from "@pocketzoo/testing";

const EXAMPLES = join(import.meta.dirname, "../../examples");

/** Those that `npm test` runs. */
export const QUICK_EXAMPLES = ["core-alone.ts", "demo.ts", "zab-alone.ts"];

const OUTPUTS = {
  "any-zookeeper.ts": /^Holding the lock with token \d+\.\n$/,
  "cluster.ts": /counted to 30\./,
  "config-push.ts": /is 100\.\n.*is 500\./,
  "core-alone.ts":
    /^created \/jobs\ncreated (\S+)\ndataChanged \1\ncreated \1\/claim\ndeleted \1\/claim\ndeleted \1\n$/,
  "cron-leader.ts": /^(Process \d runs the job for (\S+)\n(?![\s\S]*\2)){3,}$/,
  "demo.ts": /holds: after-failover, greeting/,
  "fenced-lock.ts": /accepts the first.*\n.*accepts the second.*\n.*refuses the first/,
  "observers.ts": /^(Peer [45] is observing, and reads "hello"\.\n){2}$/,
  "opentelemetry.ts":
    /^(?=[\s\S]*^role leading$)(?=[\s\S]*^grant invoice 17$)(?=[\s\S]*^setData \/total, in job \/jobs\/sum$)/m,
  "pipeline.ts": /^(Published (cat|dog)\.png, resized on attempt [12]\.\n){2}Gave up on broken\.png: Error: .*\.\n$/,
  "service-discovery.ts": /(800[12])\.\n.*port (?!\1)800[12]\.\n.*\1\.\nLeft: blue\./,
  "zab-alone.ts": /^(Peer \d delivered: one two three\n){3}$/,
};

export function testExample(file: string) {
  test(`${file} does what it says, and ends by itself`, async (t) => {
    const zoo = file === "any-zookeeper.ts" ? await startTestEnsemble() : undefined;
    t.after(() => zoo?.close());
    const args = ["--import", "tsx", file, ...(zoo ? [zoo.connectString] : [])];
    const output = await promisify(execFile)(process.execPath, args, { cwd: EXAMPLES, timeout: 120_000 });
    assert.match(output.stdout, OUTPUTS[file]);
    assert.equal(output.stderr, "");
  });
}
