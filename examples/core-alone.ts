/** The tree alone: ZooKeeper's nodes, versions and watches, with no thread, socket or file. */
import { MemoryTree } from "@pocketzoo/core";

const tree = new MemoryTree();
tree.watch("/jobs", ({ type, path }) => console.log(type, path), { recursive: true });
tree.create("/jobs");
const job = tree.create("/jobs/job-", "waiting", { sequential: true });
tree.set(job, "done", { version: tree.get(job).stat.version });
tree.delete(job);
