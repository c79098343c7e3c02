import { DataDamagedError } from "@pocketzoo/storage";
import { type Command, command } from "../command.ts";
import { isFile } from "../data/frozen-directory.ts";
import * as data from "../data/index.ts";
import { verifyBackup } from "../data/verify.ts";
import { Exit, refuse } from "../exit.ts";
import { fieldLines, printNote, report } from "../output.ts";
import { withProgress } from "../progress.ts";
import { messageOf } from "../remedies.ts";

const LOG_DIR = { type: "string", value: "DIR", help: "The peer's dataLogDir, if it has one" } as const;
const REPLACE = { type: "boolean", help: "Replace the data in DATA_DIR. Its old files are kept" } as const;
const NEXT_STEP = "Start this peer, and every other with an empty data directory.";

/** Runs a job on a data directory, and prints its summary. */
async function runDataJob<Summary extends object>(
  label: string,
  flags: { readonly json?: boolean; readonly "log-dir"?: string },
  dataDir: string,
  job: (options: data.DataOptions) => Promise<Summary>,
): Promise<Summary> {
  const summary = await withProgress(label, (onProgress) => job({ dataDir, dataLogDir: flags["log-dir"], onProgress }));
  report(flags, summary, fieldLines(summary));
  return summary;
}

export const backUpData: Command = command({
  operands: ["DATA_DIR", "FILE"],
  flags: { "log-dir": LOG_DIR, force: { type: "boolean", help: "Replace FILE if it exists" } },
  notes: ["The peer may be running. Exits with 7 if the backup may lack the peer's last writes."],
  async run(flags, dataDir, file) {
    const { isComplete } = await runDataJob("Backing up", flags, dataDir, (options) =>
      data.backUpDirectory({ ...options, file, force: flags.force }),
    );
    if (isComplete) return Exit.ok;
    printNote(
      flags,
      "The backup is sound, but lacks this peer's last writes. Prefer one from a peer that has a quorum.",
    );
    return Exit.no;
  },
});

export const restoreData: Command = command({
  operands: ["FILE", "DATA_DIR"],
  flags: { "log-dir": LOG_DIR, force: REPLACE },
  notes: [`Afterwards: ${NEXT_STEP}`],
  async run(flags, file, dataDir) {
    await runDataJob("Restoring", flags, dataDir, (options) =>
      data.restoreDirectory({ ...options, file, force: flags.force }),
    );
    printNote(flags, NEXT_STEP);
    return Exit.ok;
  },
});

export const recoverData: Command = command({
  operands: ["DATA_DIR"],
  flags: {
    "log-dir": LOG_DIR,
    force: { type: "boolean", help: "Confirm that the old ensemble is gone for good" },
    "forget-outcomes": {
      type: "boolean",
      help: "For a stopped replica of a state machine: accept whatever apply now gives for the logged commands",
    },
  },
  notes: [
    "If a peer runs in DATA_DIR, it founds a new ensemble with the other running replicas, from the best data among them.",
    'Otherwise choose the stopped survivor for which "verify" shows the highest epoch, then zxid.',
  ],
  async run(flags, dataDir) {
    const forgetOutcomes = flags["forget-outcomes"];
    if (!flags.force) {
      refuse(
        forgetOutcomes
          ? "recover --forget-outcomes founds a new ensemble, in which acknowledged commands may have other outcomes. " +
              "Stop every replica, then add --force."
          : "recover founds a new ensemble, without any write that the survivors missed. " +
              "Make sure that the lost peers are gone for good, then add --force.",
      );
    }
    if (!forgetOutcomes && (await data.recoverRunning(dataDir))) {
      const outcome =
        "The running peer has founded a new ensemble. It serves once the lost voters' leases have run out.";
      report(flags, { isRunning: true }, [outcome]);
      return Exit.ok;
    }
    await runDataJob("Recovering", flags, dataDir, (options) => data.recoverDirectory({ ...options, forgetOutcomes }));
    printNote(flags, NEXT_STEP);
    return Exit.ok;
  },
});

export const importData: Command = command({
  operands: ["ZOOKEEPER_DIR", "[DATA_DIR]"],
  flags: {
    "source-log-dir": { type: "string", value: "DIR", help: "ZooKeeper's dataLogDir, if it has one" },
    "log-dir": LOG_DIR,
    force: REPLACE,
  },
  notes: ["Stop ZooKeeper first. Without DATA_DIR it converts in place. ZooKeeper's files are never changed."],
  async run(flags, sourceDir, dataDir) {
    // An in-place import keeps the same zoo.cfg, so its dataLogDir is both the source and the target log directory.
    const sharedLogDir = dataDir === undefined ? (flags["log-dir"] ?? flags["source-log-dir"]) : undefined;
    await runDataJob("Importing", flags, dataDir ?? sourceDir, (options) =>
      data.importZooKeeper({
        ...options,
        dataLogDir: options.dataLogDir ?? sharedLogDir,
        sourceDir,
        sourceLogDir: flags["source-log-dir"] ?? sharedLogDir,
        force: flags.force,
      }),
    );
    printNote(flags, NEXT_STEP);
    return Exit.ok;
  },
});

export const verifyData: Command = command({
  operands: ["DATA_DIR|FILE"],
  flags: { "log-dir": LOG_DIR },
  notes: ["It writes nothing. Exits with 7 if the data is damaged."],
  async run(flags, path) {
    try {
      await runDataJob<object>("Verifying", flags, path, (options) =>
        isFile(path) ? verifyBackup(path, options.onProgress) : data.verifyDirectory(options),
      );
      return Exit.ok;
    } catch (error) {
      if (!(error instanceof DataDamagedError)) throw error;
      const problem = messageOf(error);
      report(flags, { problem }, [problem]);
      return Exit.no;
    }
  },
});
