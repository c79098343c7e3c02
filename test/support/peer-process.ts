import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { PeerMetrics, PeerOptions, PeerStatus } from "@pocketzoo/peer";
import { PATIENCE_MS } from "./until.ts";

const PROGRAM = fileURLToPath(new URL("peer-program.mjs", import.meta.url));

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** One peer in a process of its own, which can be killed and started again on the same data. */
export class PeerProcess {
  options: PeerOptions;
  /** A command that the next start runs Node under. It must `exec`, so that signals reach Node. */
  wrapper: string[] = [];
  /** The URL of the built package that the next start loads. */
  entry = new URL("../../dist/index.js", import.meta.url).href;
  /** What the next start adds to the environment. */
  env: Record<string, string> = {};
  /** Across all starts. */
  readonly log: string[] = [];
  /** Why the peer stopped by itself, or its process did. */
  failure: { code: string; message: string } | undefined;
  isPaused = false;

  #child: ChildProcess | undefined;
  readonly #calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #lastCallId = 0;

  constructor(options: PeerOptions) {
    this.options = options;
  }

  get id() {
    return this.options.id;
  }

  get pid() {
    return this.#child?.pid;
  }

  get isRunning() {
    return this.#child !== undefined;
  }

  get clientAddress() {
    return `127.0.0.1:${this.options.clientPort}`;
  }

  async start() {
    const [command, ...args] = [...this.wrapper, process.execPath, PROGRAM, this.entry];
    const child = spawn(command, args, {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      serialization: "advanced",
      env: { ...process.env, ...this.env },
    });
    this.#child = child;
    running.add(child);
    child.on("message", (message) => this.#receive(message));
    child.on("exit", (code, signal) => {
      const message = `The process of peer ${this.id} ended with ${signal ?? code}.`;
      if (code !== 0 && signal !== "SIGKILL") this.failure = { code: "EXIT", message };
      this.#note(`ended with ${signal ?? code}`);
      running.delete(child);
      this.#child = undefined;
      this.isPaused = false;
      for (const { reject } of this.#calls.values()) reject(new Error(message));
      this.#calls.clear();
    });
    this.#note("started");
    await this.call("start", this.options);
  }

  /** Calls a method of the `Peer`. */
  call<Result>(name: string, ...args: unknown[]): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#calls.set(++this.#lastCallId, { resolve, reject });
      this.#child.send({ id: this.#lastCallId, name, args }, (error) => error && reject(error));
    });
  }

  ready() {
    return this.call<void>("ready", { timeoutMs: PATIENCE_MS });
  }

  status() {
    return this.call<PeerStatus>("status");
  }

  metrics() {
    return this.call<PeerMetrics>("metrics");
  }

  async kill() {
    if (!this.#child) return;
    this.#note("killed");
    this.#child.kill("SIGKILL");
    await once(this.#child, "exit");
  }

  /** Closes the peer, after which nothing may keep its process alive. */
  async stop() {
    this.#note("stopping");
    this.#child.disconnect();
    assert.deepEqual(await once(this.#child, "exit"), [0, null]);
  }

  pause() {
    this.#note("paused");
    this.isPaused = this.#child.kill("SIGSTOP");
  }

  resume() {
    if (!this.isPaused) return;
    this.#note("resumed");
    this.#child.kill("SIGCONT");
    this.isPaused = false;
  }

  async wipe() {
    await this.kill();
    this.#note("wiped");
    rmSync(this.options.dataDir, { recursive: true, force: true });
  }

  #note(line: string) {
    this.log.push(`${performance.now().toFixed(0).padStart(8)} peer ${this.id} ${line}`);
  }

  #receive({ log, failure, id, value, error }) {
    if (log) this.#note(log);
    else if (failure) this.failure = failure;
    else if (error) this.#calls.get(id)?.reject(Object.assign(new Error(error.message), error));
    else this.#calls.get(id)?.resolve(value);
    this.#calls.delete(id);
  }
}
