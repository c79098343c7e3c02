/** Applications that all schedule one job, and are redeployed, frozen and cut off while it runs. */
import type { Client } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../history/check.ts";
import { altered } from "../../support/altered.ts";
import type { Cluster } from "../cluster.ts";
import type { Load } from "../scenario.ts";
import { Application, Stage } from "./recipes/application.ts";
import { Holders } from "./recipes/holders.ts";

const PATH = "/job";
const TASK_FAILED = Object.assign(new Error("The task failed."), { code: "failedRuns" });
const SKEW_MS_MAX = 60_000;
const HOUR_MS = 3_600_000;

interface Attempt {
  dueMs: number;
  attempt: number;
  /** Its task ended while its grant was held. */
  hasEnded: boolean;
}

export function schedule(cluster: Cluster): Load {
  const stage = new Stage(cluster);
  const { random } = stage;
  const everyMs = random.pick([100, 250, 700]);
  const missed = random.pick(["latest", "all", "skip"] as const);
  const holders = new Holders(stage, PATH);
  const attempts: Attempt[] = [];
  const applications: Application[] = [];
  /** What each replica's clock showed as it began a run, by due time. */
  const beginnings = new Map<number, number[]>();
  let lastGrant: recipes.Grant | undefined;
  /** A record's commit time has shown that it was written early, so the job may go back. */
  let mayRewind = false;

  /** The newest state that any peer has applied, and so has committed. */
  function committedState() {
    const trees = cluster.machines.flatMap(({ logic }) => (logic?.tree.stat(PATH) ? [logic.tree] : []));
    const [tree] = trees.sort((a, b) => b.stat(PATH).version - a.stat(PATH).version);
    const state = tree ? JSON.parse(`${tree.data(PATH)}`) : {};
    mayRewind ||= Date.parse(state.doneThrough) > tree?.stat(PATH).mtime + SKEW_MS_MAX;
    return state;
  }

  function admit({ due, attempt, token, grant }: recipes.JobRun) {
    demand(grant.held, "a task starts with a valid grant", token);
    if (grant !== lastGrant) holders.admit(grant, token);
    lastGrant = grant;
    const own = { dueMs: due.getTime(), attempt, hasEnded: false };
    const { lastRun, doneThrough } = committedState();
    if (mayRewind && Date.parse(doneThrough) < Date.parse(lastRun?.due)) {
      if (attempts.at(-1)?.dueMs === Date.parse(lastRun.due)) attempts.length = 0;
      stage.count("rewoundRuns");
    } else {
      demand(!lastRun || Date.parse(lastRun.due) < own.dueMs, "a completed run never repeats", lastRun, own);
    }
    demand(own.dueMs % everyMs === 0, "a run is for a due time", own);
    const last = attempts.at(-1);
    if (last?.dueMs === own.dueMs) {
      stage.count("repeatedRuns");
      demand(last.attempt < attempt, "a repeated run has a higher attempt", last, own);
    } else if (last) {
      demand(last.dueMs < own.dueMs, "runs are in the order of their due times", last, own);
      demand(last.hasEnded, "a run that was cut short is repeated", last, own);
      if (own.dueMs > last.dueMs + everyMs) stage.count("missedRuns");
      demand(missed !== "all" || own.dueMs === last.dueMs + everyMs, "no run is lost", last, own);
    }
    const isTimely = (atMs: number) => own.dueMs <= atMs && (missed === "all" || atMs < own.dueMs + everyMs);
    demand(beginnings.get(own.dueMs)?.some(isTimely) ?? false, "a run is the latest that is due", own, missed);
    attempts.push(own);
    return own;
  }

  async function work(application: Application, run: recipes.JobRun) {
    const own = admit(run);
    stage.count("runs");
    if (stage.isRunning && random.chance(0.04)) application.hang();
    await application.pause(1, stage.isRunning && random.chance(0.1) ? 1500 : 30);
    application.temptFate();
    own.hasEnded = run.grant.held;
    if (random.chance(0.1)) throw TASK_FAILED;
  }

  /** Notes the time at which a replica decides on a run, which is when it sends the run's record. */
  function observed(zk: Client) {
    function multi(operations, options) {
      committedState();
      const { unfinished } = JSON.parse(operations.at(-1)?.data ?? "{}");
      const dueMs = Date.parse(unfinished?.due);
      if (unfinished) beginnings.set(dueMs, [...(beginnings.get(dueMs) ?? []), zk.runtime.wallMs()]);
      return zk.multi(operations, options);
    }
    return altered(zk, { multi });
  }

  async function deploy(application: Application, closeTimeoutMs: number) {
    const zk = observed(application.zk);
    const job = await application.insist(({ signal }) =>
      recipes.schedule(zk, PATH, { everyMs, missed, closeTimeoutMs, signal }, (run) => work(application, run)),
    );
    return stage.keep(job, TASK_FAILED.code, "TASK_TIMEOUT", "CLOCK_SKEW");
  }

  return {
    async drive(client) {
      const application = new Application(stage, client);
      applications.push(application);
      while (stage.isRunning) {
        const job = await deploy(application, random.pick([0, 20, 5000]));
        const errorMs = random.chance(0.1) ? random.pick([-HOUR_MS, HOUR_MS]) : 0;
        client.runtime.wallOffsetMs += errorMs;
        await application.pause(200, 3000);
        client.runtime.wallOffsetMs -= errorMs;
        await job.close();
        stage.count("deploys");
      }
    },
    stop() {
      stage.isRunning = false;
    },
    async verify() {
      // A clock that is behind waits for the due times that another has already run.
      const [ahead] = applications.sort((a, b) => b.zk.runtime.wallMs() - a.zk.runtime.wallMs());
      const doneThroughMs = Date.parse(committedState().doneThrough ?? 0);
      ahead.zk.runtime.wallOffsetMs += Math.max(0, doneThroughMs - ahead.zk.runtime.wallMs());
      const before = stage.counts.runs ?? 0;
      const job = await deploy(ahead, 5000);
      const isInStep = () =>
        stage.counts.runs >= before + 2 && attempts.at(-1).dueMs - attempts.at(-2)?.dueMs === everyMs;
      await ahead.converge("the job misses no run once all is healed", () => [isInStep(), true]);
      await job.close();
      const { unfinished, lastRun } = await job.state();
      const isRecorded = !unfinished && lastRun?.due.getTime() === attempts.at(-1)?.dueMs;
      demand(isRecorded, "a run that close() waits for is recorded", unfinished, lastRun);
      return stage.counts;
    },
  };
}
