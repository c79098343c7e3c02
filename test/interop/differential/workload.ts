/** Seeded random requests, crowded onto a few paths so that they collide. */

import { digestAclEntry } from "@pocketzoo/client";
import { type Acl, CreateMode, OPEN_ACL, Opcode, Writer, writeAcl, writeStrings } from "@pocketzoo/protocol";
import { Random } from "../../history/random.ts";

export interface Request {
  readonly opcode: number;
  /** For the failure report. */
  readonly summary: readonly unknown[];
  readonly stepOpcodes?: readonly number[];
  /** `recentZxid(n)` is the zxid that this server gave n replies ago. */
  encode(recentZxid: (age: number) => bigint): Buffer;
}

/** ZooKeeper 3.8 keeps one mode for each connection and path, so each session sets one kind of watch. */
export type WatchStyle = "oneShot" | "persistent" | "recursive";

export const CREDENTIALS = ["ann:one", "ann:two", "bob:one", "nocolon", ":"];

type Field = ["int", number] | ["bool", boolean] | ["string", string | null] | ["ttl", number] | ["acl", Acl];

const BAD_PATHS = ["", "a", "a/b", "/", "//", "/.", "/..", "/\0", "/zookeeper", "/zookeeper/config", null];
const BAD_ENDINGS = [
  "/",
  "//a",
  "/.",
  "/..",
  "/./a",
  "/a\0",
  "/\u0001",
  "/\u009f",
  "/\ue000",
  "/😀",
  "/é",
  "/...",
  "/ ",
];
const IDENTITIES = [
  { scheme: "world", id: "anyone" },
  { scheme: "world", id: "anyone" },
  { scheme: "auth", id: "" },
  digestAclEntry("ann", "one"),
  digestAclEntry("bob", "one"),
  ...["127.0.0.1", "127.0.0.0/8", "127.0.0.2/31", "0.0.0.0/0"].map((id) => ({ scheme: "ip", id })),
  { scheme: "sasl", id: "ann" },
];
const ODD_IDENTITIES = [
  ...["", "everyone"].map((id) => ({ scheme: "world", id })),
  ...["ann", "a:b:c", ":b", "a:", "a:b:"].map((id) => ({ scheme: "digest", id })),
  ...["127.0.0", "127.0.0.256", "127.0.0.1/33", "host", "127.0.0.1/"].map((id) => ({ scheme: "ip", id })),
  ...["ann@REALM", "ann/host@REALM", "a@b@c"].map((id) => ({ scheme: "sasl", id })),
  ...["super", "unknown", ""].map((scheme) => ({ scheme, id: "" })),
];

export function request(opcode: number, ...fields: Field[]): Request {
  const writer = new Writer();
  for (const [type, value] of fields) {
    if (type === "int") writer.int(value);
    else if (type === "bool") writer.bool(value);
    else if (type === "string") writer.string(value);
    else if (type === "ttl") writer.longFromNumber(value);
    else writeAcl(writer, value);
  }
  const body = writer.take();
  return { opcode, summary: fields.map(([, value]) => value), encode: () => body };
}

export function plainCreate(path: string, data = ""): Request {
  return request(Opcode.create, ["string", path], ["string", data], ["acl", OPEN_ACL], ["int", 0]);
}

/** A null path, or TTL flags without a TTL, make ZooKeeper abandon a multi half prepared. */
function suitsMulti({ opcode, summary: [path, , , flags] }: Request): boolean {
  const wantsTtl = flags === CreateMode.ttl || flags === CreateMode.sequentialTtl;
  return path !== null && (opcode === Opcode.createTtl || !wantsTtl);
}

/** ZooKeeper counts the root twice under its alias "", garbles the emoji it echoes, and trips over relative watches. */
function isQuirk({ opcode, summary: [path] }: Request): boolean {
  if (opcode === Opcode.getAllChildrenNumber) return path === "";
  if (opcode === Opcode.sync) return String(path).includes("😀");
  const isAboutWatches =
    opcode === Opcode.addWatch || opcode === Opcode.checkWatches || opcode === Opcode.removeWatches;
  return isAboutWatches && !String(path).startsWith("/");
}

export class Workload {
  /** The subtree that most requests aim at. */
  root = "";
  /** Nodes that were created lately, which is the only way to know a sequential one's name. */
  created: string[] = [];
  readonly #random: Random;

  constructor(seed: number) {
    this.#random = new Random(seed);
  }

  below(limit: number): number {
    return this.#random.int(0, limit - 1);
  }

  pick<Item>(items: readonly Item[]): Item {
    return this.#random.pick(items) as Item;
  }

  next(style: WatchStyle): Request {
    const whole = this.#any(style);
    if (isQuirk(whole)) return this.next(style);
    if (this.#chance(1)) return this.#reshaped(whole, "cut short", (body, at) => body.subarray(0, at % body.length));
    if (this.#chance(1)) return this.#reshaped(whole, "with surplus", (body) => Buffer.concat([body, body]));
    return whole;
  }

  #any(style: WatchStyle): Request {
    const roll = this.below(100);
    const watch: Field = ["bool", style === "oneShot" && this.#chance(60)];
    if (roll < 42) return this.#write();
    if (roll < 46) return request(Opcode.setAcl, this.#subject(), ["acl", this.#acl()], this.#version());
    if (roll < 56) return this.#multi(Opcode.multi, () => (this.#chance(20) ? this.#check() : this.#write()));
    if (roll < 59) return this.#multi(Opcode.multiRead, () => this.#read([Opcode.getData, Opcode.getChildren], watch));
    if (roll < 82) return this.#read([Opcode.exists, Opcode.getData, Opcode.getChildren, Opcode.getChildren2], watch);
    if (roll < 90) return request(this.pick([Opcode.getAcl, Opcode.getAllChildrenNumber, Opcode.sync]), this.#path());
    if (roll < 91) return request(Opcode.getEphemerals, this.#path());
    if (roll < 92) return request(this.pick([Opcode.ping, Opcode.whoAmI]));
    if (roll < 93) return this.#setWatches(style);
    if (roll < 96 && style !== "oneShot") {
      return request(Opcode.addWatch, this.#path(), ["int", this.#chance(5) ? 7 : Number(style === "recursive")]);
    }
    const type = this.#chance(5) ? 9 : style === "oneShot" ? 1 + this.below(3) : 3;
    return request(this.pick([Opcode.checkWatches, Opcode.removeWatches]), this.#path(), ["int", type]);
  }

  #chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  #goodPath(): string {
    if (this.created.length > 0 && this.#chance(35)) return this.pick(this.created.slice(-12));
    const names = Array.from({ length: this.pick([0, 1, 1, 1, 1, 2, 2, 2, 3]) }, () => this.pick(["a", "b", "c"]));
    return [this.root, ...names].join("/");
  }

  #path(): Field {
    if (this.#chance(3)) return ["string", this.pick(BAD_PATHS)];
    return ["string", this.#goodPath() + (this.#chance(4) ? this.pick(BAD_ENDINGS) : "")];
  }

  /** A path whose loss or locking would not leave the rest of the run with nothing but refusals. */
  #subject(): Field {
    const path = this.#path();
    return path[1] === "/" || path[1] === this.root || path[1] === "/zookeeper" ? this.#subject() : path;
  }

  #data(): Field {
    return ["string", this.#chance(10) ? null : "é".repeat(this.below(2)) + "x".repeat(this.pick([0, 1, 9, 300]))];
  }

  #version(): Field {
    return ["int", this.#chance(70) ? -1 : this.below(4) - 2 * Number(this.#chance(10))];
  }

  #acl(): Acl {
    return Array.from({ length: this.#chance(3) ? 0 : 1 + this.below(3) }, () => {
      const { scheme, id } = this.pick(this.#chance(6) ? ODD_IDENTITIES : IDENTITIES);
      return { permissions: this.#chance(40) ? 31 : this.below(34) - 1, scheme, id };
    });
  }

  #write(): Request {
    const roll = this.below(100);
    if (roll < 25) return request(Opcode.setData, this.#path(), this.#data(), this.#version());
    if (roll < 55) return request(Opcode.delete, this.#subject(), this.#version());
    const [opcode, fitting] = this.pick([
      [Opcode.create, this.pick([0, 0, 0, 1, 2, 3])],
      [Opcode.create, CreateMode.persistent],
      [Opcode.create2, this.pick([0, 0, 0, 1, 2, 3])],
      [Opcode.createContainer, CreateMode.container],
      [Opcode.createTtl, this.pick([CreateMode.ttl, CreateMode.ttl, CreateMode.sequentialTtl])],
    ]) as [number, number];
    const flags = this.#chance(5) ? this.below(9) - 1 : fitting;
    // Never negative: with other flags than a TTL's, ZooKeeper accepts that, and then fails in applying it.
    const ttl: Field[] = [["ttl", this.#chance(10) ? this.pick([0, 2 ** 40 - 1, 2 ** 40]) : 86_400_000]];
    const acl: Field = ["acl", this.#chance(30) ? this.#acl() : OPEN_ACL];
    // A null path fails to decode here, whereas ZooKeeper finds fault with the flags first.
    const path: Field = ["string", (this.#path()[1] as string | null) ?? ""];
    return request(opcode, path, this.#data(), acl, ["int", flags], ...(opcode === Opcode.createTtl ? ttl : []));
  }

  #check(): Request {
    return request(Opcode.check, this.#path(), this.#version());
  }

  #read(opcodes: number[], watch: Field): Request {
    const stats: Field = ["string", `/zookeeper/quota${this.root}/a/zookeeper_stats`];
    return request(this.pick(opcodes), this.#chance(4) ? stats : this.#path(), watch);
  }

  #multi(opcode: number, step: () => Request): Request {
    const steps = Array.from({ length: this.pick([0, 1, 1, 2, 2, 2, 3, 4]) }, step).filter(suitsMulti);
    return {
      opcode,
      stepOpcodes: steps.map((each) => each.opcode),
      summary: steps.map((each) => [each.opcode, each.summary]),
      encode(recentZxid) {
        const writer = new Writer();
        for (const each of steps) writer.int(each.opcode).bool(false).int(-1).raw(each.encode(recentZxid));
        return writer.int(-1).bool(true).int(-1).take();
      },
    };
  }

  #setWatches(style: WatchStyle): Request {
    const age = this.below(300);
    const styles = ["oneShot", "oneShot", "oneShot", "persistent", "recursive"];
    const isShort = style === "oneShot" && this.#chance(50);
    const lists = styles
      .slice(0, isShort ? 3 : 5)
      .map((each) => Array.from({ length: each === style ? this.below(3) : 0 }, () => this.#goodPath()));
    return {
      opcode: isShort ? Opcode.setWatches : Opcode.setWatches2,
      summary: [age, lists],
      encode(recentZxid) {
        const writer = new Writer().long(recentZxid(age));
        for (const list of lists) writeStrings(writer, list);
        return writer.take();
      },
    };
  }

  #reshaped(whole: Request, how: string, reshape: (body: Buffer, at: number) => Buffer): Request {
    const at = this.below(2 ** 16);
    return { ...whole, summary: [how, at, whole.summary], encode: (zxid) => reshape(whole.encode(zxid), at) };
  }
}
