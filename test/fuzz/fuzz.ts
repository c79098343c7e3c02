import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

const HEAP_MIB_MAX = 512;
/** A round takes a fraction of a second. */
const ROUND_MS_MAX = 60_000;

/** Fuzzes in a process of its own, where a hang or a full heap can be seen and survived. */
export async function fuzz({ inputs, seed, firstRound = 0, onFinding = (_finding) => {} }) {
  const script = join(import.meta.dirname, "rounds.ts");
  const flags = [`--max-old-space-size=${HEAP_MIB_MAX}`, "--import", "tsx"];
  const child = spawn(process.execPath, [...flags, script, seed, inputs, firstRound].map(String), {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const watchdog = setTimeout(() => child.kill("SIGKILL"), ROUND_MS_MAX);
  const report = { targets: {}, findings: [], peakBytes: 0 };
  const note = (finding) => {
    report.findings.push(finding);
    onFinding(finding);
  };

  let round = firstRound;
  for await (const line of createInterface(child.stdout)) {
    watchdog.refresh();
    round++;
    const result = JSON.parse(line);
    report.targets[result.target] ??= { inputs: 0, accepted: 0, slowestMs: 0 };
    const total = report.targets[result.target];
    total.inputs += result.inputs;
    total.accepted += result.accepted;
    total.slowestMs = Math.max(total.slowestMs, Math.ceil(result.slowestMs));
    report.peakBytes = result.peakBytes;
    for (const finding of result.findings) note(finding);
  }
  const [code, signal] = await closed;
  clearTimeout(watchdog);
  if (code !== 0) note(`round ${round} ${child.killed ? "hung" : `ended the process (${signal ?? code})`}`);
  return report;
}
