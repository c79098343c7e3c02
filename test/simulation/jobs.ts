import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";

const FAILURES_MAX = 30;
const CASES_PER_REPORT = 2000;

/** Runs every case, shared among copies of this program, and prints the counts that they add up to. */
export async function runInJobs<Case>(
  cases: Case[],
  jobsOption: string | undefined,
  run: (each: Case) => Promise<Record<string, number>>,
  replayOf: (each: Case) => string,
) {
  const jobs = Number(jobsOption ?? availableParallelism());
  if (process.send) return runShare(cases, jobs, run, replayOf);

  const totals: Record<string, number> = { passed: 0, failed: 0 };
  let done = 0;
  const add = (counts: Record<string, number>) => {
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
    if (++done % CASES_PER_REPORT !== 0) return;
    const elapsed = `${Math.round(process.uptime())} s`;
    console.log(`${done} of ${cases.length} in ${elapsed}: ${totals.passed} passed, ${totals.failed} failed`);
  };
  // Stacks are costly to capture, and only a replay prints one.
  const execArgv = [...process.execArgv, "--stack-trace-limit=0"];
  await Promise.all(
    Array.from({ length: jobs }, async (_, job) => {
      const child = fork(process.argv[1], process.argv.slice(2), { execArgv }).on("message", add);
      child.send(job);
      const [code] = await once(child, "close");
      if (code !== 0) add({ failed: 1 });
    }),
  );
  const { passed, failed, ...counts } = totals;
  console.table(Object.fromEntries(Object.entries(counts).sort()));
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 ? 1 : 0;
}

/** Prints each failure at once, and sends each case's counts to the parent. */
async function runShare<Case>(
  cases: Case[],
  jobs: number,
  run: (each: Case) => Promise<Record<string, number>>,
  replayOf: (each: Case) => string,
) {
  const [job] = await once(process, "message");
  for (let at = job, failures = 0; at < cases.length && failures < FAILURES_MAX; at += jobs) {
    const counts = await run(cases[at]).catch((error) => {
      failures++;
      console.log(`${error.message.split("\n", 1)}\n  replay: ${replayOf(cases[at])}`);
      return { failed: 1 };
    });
    await new Promise((sent) => process.send(counts, sent));
  }
  process.disconnect();
}
