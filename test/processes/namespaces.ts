/**
 * Hosts on a private network: a namespace each, joined by a bridge in one more namespace, the hub. Nothing in the
 * machine's own namespace changes, and nothing leads out. Needs root, iproute2 and nftables.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";

export const HOST_IDS = [1, 2, 3, 4, 5];
const SUBNET = "10.77.0";

export const hostName = (id: number) => `peer-${id}.zoo.test`;

function ip(command: string) {
  execFileSync("ip", command.split(" "));
}

export class Namespaces {
  readonly #prefix: string;
  /** The last byte of each host's address. */
  readonly #addresses = new Map(HOST_IDS.map((id) => [id, id]));

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  /** The start of a command that runs on a host, or on the hub. */
  on(place: number | "hub") {
    return ["ip", "netns", "exec", this.#name(place)];
  }

  create() {
    const hub = this.#name("hub");
    for (const name of this.#names()) {
      ip(`netns add ${name}`);
      ip(`-n ${name} link set lo up`);
      mkdirSync(`/etc/netns/${name}`, { recursive: true });
      writeFileSync(`/etc/netns/${name}/nsswitch.conf`, "hosts: files\n");
    }
    ip(`-n ${hub} link add name switch0 type bridge`);
    ip(`-n ${hub} address add ${SUBNET}.254/24 dev switch0`);
    ip(`-n ${hub} link set switch0 up`);
    for (const id of HOST_IDS) {
      ip(`-n ${hub} link add name port${id} type veth peer name eth0 netns ${this.#name(id)}`);
      ip(`-n ${hub} link set port${id} master switch0 up`);
      ip(`-n ${this.#name(id)} address add ${SUBNET}.${id}/24 dev eth0`);
      ip(`-n ${this.#name(id)} link set eth0 up`);
    }
    this.#publishNames();
  }

  remove() {
    const existing = execFileSync("ip", ["netns", "list"], { encoding: "utf8" }).split(/\s+/);
    for (const name of this.#names()) {
      if (existing.includes(name)) ip(`netns delete ${name}`);
      rmSync(`/etc/netns/${name}`, { recursive: true, force: true });
    }
  }

  /** Silently drops the packets from `senders` to `receivers`. */
  cut(senders: number[], receivers: number[]) {
    const sources = senders.map((id) => `${SUBNET}.${this.#addresses.get(id)}`).join(", ");
    const rules = `table ip cut {\nchain input {\ntype filter hook input priority 0\nip saddr { ${sources} } drop\n}\n}\n`;
    for (const id of receivers) this.#nft(id, rules);
  }

  heal() {
    for (const id of HOST_IDS) this.#nft(id, "flush ruleset\n");
  }

  /** The host's name stays, and its old address leads nowhere. */
  move(id: number) {
    this.#addresses.set(id, this.#addresses.get(id) + 10);
    ip(`-n ${this.#name(id)} address flush dev eth0`);
    ip(`-n ${this.#name(id)} address add ${SUBNET}.${this.#addresses.get(id)}/24 dev eth0`);
    this.#publishNames();
  }

  #name(place: number | "hub") {
    return `${this.#prefix}-${place}`;
  }

  #names() {
    return [this.#name("hub"), ...HOST_IDS.map((id) => this.#name(id))];
  }

  #nft(id: number, input: string) {
    const [command, ...args] = this.on(id);
    execFileSync(command, [...args, "nft", input]);
  }

  /** `ip netns exec` mounts each file over /etc/hosts, so it is rewritten in place. */
  #publishNames() {
    const lines = [...this.#addresses].map(([id, last]) => `${SUBNET}.${last} ${hostName(id)}\n`);
    for (const name of this.#names()) writeFileSync(`/etc/netns/${name}/hosts`, lines.join(""));
  }
}
