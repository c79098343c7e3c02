import { once } from "node:events";
import { createServer } from "node:net";

/** Below the range that the kernel picks from, so no outgoing connection takes a stopped peer's port. */
const FIRST_PORT = 12_000;
const BLOCK_PORTS = 32;
const BLOCK_COUNT = 250;

const reserved: number[] = [];

function bind(port: number) {
  const server = createServer((socket) => socket.destroy()).unref();
  return once(server.listen(port, "127.0.0.1"), "listening").then(
    () => server,
    () => undefined,
  );
}

/** A port that stays this process's even while nothing listens on it: holding a block's first port claims the block. */
export async function reservePort(): Promise<number> {
  for (;;) {
    const port = reserved.shift();
    if (port === undefined) {
      const first = FIRST_PORT + BLOCK_PORTS * Math.floor(Math.random() * BLOCK_COUNT);
      if (await bind(first)) for (let index = 1; index < BLOCK_PORTS; index++) reserved.push(first + index);
      continue;
    }
    const probe = await bind(port);
    if (!probe) continue;
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
}

/** A `peers` option for the ids 1 to `count`. */
export async function reserveAddresses(count: number): Promise<Record<number, string>> {
  const peers = {};
  for (let id = 1; id <= count; id++) peers[id] = `127.0.0.1:${await reservePort()}`;
  return peers;
}
