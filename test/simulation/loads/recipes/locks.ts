/** The recipes that hand out grants. */
import type { Operation } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { ignore, onAbort } from "@pocketzoo/utilities";
import { demand } from "../../../history/check.ts";
import { isLost } from "../../../history/workload.ts";
import { type Activity, type Application, GAVE_UP, type Stage } from "./application.ts";
import { Holders } from "./holders.ts";

const PARTITIONS = ["a", "b", "c"];

function tally(stage: Stage, kind: string, { signal }: recipes.Holding) {
  stage.count(kind);
  onAbort(signal, () => signal.reason instanceof recipes.LockLostError && stage.count("lostGrants"));
}

/** Mostly briefly, and now and then through a freeze or for longer than a lease. */
async function hold(stage: Stage, application: Application) {
  if (stage.isRunning && stage.random.chance(0.04)) application.hang();
  await application.pause(1, stage.isRunning && stage.random.chance(0.15) ? 2500 : 80);
  application.temptFate();
}

/** Two contenders to an application, so that they also meet within one client. */
function contend(application: Application, take: (options) => Promise<unknown>) {
  const contender = () => application.repeat(() => application.attempt(take).catch(unlessLost));
  return Promise.all([contender(), contender()]);
}

export function unlessLost(error: unknown) {
  if (!(error instanceof recipes.LockLostError || error instanceof recipes.OutcomeUnknownError || isLost(error)))
    throw error;
}

/** Gives the three ways to take a lock one shape. */
async function takeSomehow(stage: Stage, [scoped, plain, trying], zk, path: string, task, options) {
  if (stage.random.chance(0.5)) return scoped(zk, path, task, options);
  const grant = await (stage.random.chance(0.7) ? plain : trying)(zk, path, options);
  if (grant) await task(grant).finally(() => grant.release());
}

const MUTEX = [recipes.withLock, recipes.lock, recipes.tryLock] as const;
const READ = [recipes.withReadLock, recipes.readLock, recipes.tryReadLock] as const;
const WRITE = [recipes.withWriteLock, recipes.writeLock, recipes.tryWriteLock] as const;
const PERMIT = [recipes.withPermit, recipes.acquirePermit, recipes.tryAcquirePermit] as const;

/** Holders append their tokens to a log, which so shows even the writes whose replies were lost. */
export function mutex(stage: Stage): Activity {
  const holders = new Holders(stage, "/locks/mutex");
  const entry = (data: string): Operation[] => [{ type: "create", path: "/fenced/entry-", data, sequential: true }];
  const confirmed: string[] = [];

  async function work(application: Application, grant: recipes.Grant) {
    holders.admit(grant, grant.token);
    tally(stage, "grants", grant);
    await hold(stage, application);
    if (stage.random.chance(0.1)) {
      stage.count("evictions");
      holders.excuse(grant);
      if (grant.held) application.zk.delete(grant.path).catch(ignore);
      await grant.commit(entry("evicted"));
    } else {
      const commit = entry(`${grant.token}`);
      await (stage.random.chance(0.5) ? grant.commit(commit) : grant.release({ commit }));
      confirmed.push(`${grant.token}`);
      stage.count("fencedWrites");
    }
  }

  return {
    async drive(application) {
      const { zk } = application;
      await application.ensure("/fenced");
      const task = (grant) => work(application, grant);
      await contend(application, (options) => takeSomehow(stage, MUTEX, zk, holders.name, task, options));
    },
    async verify() {
      const { tree } = stage;
      const log = tree
        .children("/fenced")
        .toSorted()
        .map((name) => `${tree.data(`/fenced/${name}`)}`);
      demand(!log.includes("evicted"), "a fenced write commits only for the holder", log);
      const isOrdered = log.every((token, at) => at === 0 || BigInt(log[at - 1]) < BigInt(token));
      demand(isOrdered, "fenced writes commit once, in the order of their tokens", log);
      demand(
        confirmed.every((token) => log.includes(token)),
        "a confirmed fenced write is kept",
        confirmed,
        log,
      );
    },
  };
}

function sharedLock(stage: Stage, holders: Holders, kind: string, draw): Activity {
  return {
    drive: (application) =>
      contend(application, ({ signal }) => {
        const { ways, isShared, ...options } = draw();
        const task = (grant) => {
          holders.admit(grant, grant.token, isShared);
          tally(stage, kind, grant);
          return hold(stage, application);
        };
        return takeSomehow(stage, ways, application.zk, holders.name, task, { signal, ...options });
      }),
  };
}

export function readWriteLock(stage: Stage): Activity {
  return sharedLock(stage, new Holders(stage, "/locks/read-write"), "readWriteGrants", () =>
    stage.random.chance(0.6) ? { ways: READ, isShared: true } : { ways: WRITE, isShared: false },
  );
}

export function semaphore(stage: Stage): Activity {
  const permits = stage.random.int(1, 3);
  const holders = new Holders(stage, "/locks/semaphore", permits);
  return sharedLock(stage, holders, "permits", () => ({ ways: PERMIT, isShared: permits > 1, permits }));
}

export function severalLocks(stage: Stage): Activity {
  const locks = PARTITIONS.map((name) => new Holders(stage, `/locks/several/${name}`));
  return {
    drive: (application) =>
      contend(application, (options) => {
        const chosen = stage.random.shuffled(locks).slice(0, stage.random.int(1, locks.length));
        const task = (grant) => {
          for (const holders of chosen) holders.admit(grant, grant.tokens.get(holders.name));
          tally(stage, "jointGrants", grant);
          return hold(stage, application);
        };
        const paths = chosen.map(({ name }) => name);
        return recipes.withLocks(application.zk, paths, task, options);
      }),
  };
}

export function election(stage: Stage): Activity {
  const holders = new Holders(stage, "/locks/election");
  const candidates = new Map<string, recipes.Candidate>();
  const observers: recipes.LeaderObserver[] = [];

  async function stand(application: Application) {
    const { zk, name } = application;
    const candidate = await application.insist(({ signal }) =>
      recipes.campaign(zk, holders.name, { signal, data: name }),
    );
    const begin = (term) => {
      holders.admit(term, term.token);
      tally(stage, "terms", term);
    };
    if (candidate.term) begin(candidate.term);
    candidates.set(name, stage.keep(candidate).on("elected", begin));
  }

  return {
    async drive(application) {
      const { zk, name } = application;
      observers.push(stage.keep(await application.insist((each) => recipes.observeLeader(zk, holders.name, each))));
      await stand(application);
      await application.repeat(async () => {
        const candidate = candidates.get(name);
        if ((await application.attempt((options) => candidate.elected(options), 1)) !== GAVE_UP) {
          await hold(stage, application);
        }
        if (stage.random.chance(0.7)) return candidate.resign();
        await stage.close(candidate);
        await stand(application);
      });
    },
    verify: (application) =>
      application.converge("one candidate leads, and every observer knows which", () => {
        const leaders = [...candidates].flatMap(([name, { term }]) => (term ? [`${name} ${term.token}`] : []));
        return [observers.map(({ leader }) => [`${leader?.data} ${leader?.token}`]), observers.map(() => leaders)];
      }),
  };
}

export function sharedWork(stage: Stage): Activity {
  const locks = new Map(PARTITIONS.map((name) => [name, new Holders(stage, `partition ${name}`)]));
  const shares = new Set<recipes.WorkShare>();
  const work = ({ partition, grant }: recipes.Assignment) => {
    locks.get(partition).admit(grant, grant.token);
    tally(stage, "assignments", grant);
  };
  return {
    async drive(application) {
      const join = ({ signal }) =>
        recipes.shareWork(application.zk, "/locks/work", { signal, partitions: PARTITIONS, work });
      let share = stage.keep(await application.insist(join));
      await application.repeat(async () => {
        if (stage.random.chance(0.8)) return;
        await stage.close(share);
        share = stage.keep(await application.insist(join));
      });
      shares.add(share);
    },
    verify: (application) =>
      application.converge("every partition has a holder, and shares are even", () => {
        const held = [...shares].map(({ partitions }) => partitions);
        const sizes = held.map(({ length }) => length);
        return [
          [held.flat().sort(), Math.max(...sizes) - Math.min(...sizes) <= 1],
          [PARTITIONS, true],
        ];
      }),
  };
}
