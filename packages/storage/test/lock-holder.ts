/** Tries for the lock of the directory it is given at each line of input, and prints how that went. */
import { createInterface } from "node:readline";
import { lockDirectory } from "../src/lock/lock.ts";

let lock = { release() {} };
for await (const line of createInterface(process.stdin)) {
  try {
    if (line === "lock") lock = await lockDirectory(process.argv[2]);
    else if (line === "note") lock.note("a note");
    else lock.release();
    console.log("done");
  } catch (error) {
    console.log(error.code);
  }
}
