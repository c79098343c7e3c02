/** The addresses whose first `prefixBits` equal those of `bytes`. */
interface Network {
  readonly bytes: readonly number[];
  readonly prefixBits: number;
}

function parseV4(text: string): number[] | undefined {
  if (!/^\d{1,3}(\.\d{1,3}){3}$/.test(text)) return undefined;
  const bytes = text.split(".").map(Number);
  return bytes.every((byte) => byte <= 0xff) ? bytes : undefined;
}

function parseGroups(text: string): number[] | undefined {
  if (text === "") return [];
  if (!/^[\da-f]{1,4}(:[\da-f]{1,4}){0,7}$/i.test(text)) return undefined;
  return text.split(":").flatMap((group) => [Number.parseInt(group, 16) >> 8, Number.parseInt(group, 16) & 0xff]);
}

function parseV6(text: string): number[] | undefined {
  const halves = text.split("::", 3).map(parseGroups);
  const [head, tail] = halves;
  if (halves.length === 1) return head?.length === 16 ? head : undefined;
  if (halves.length > 2 || !head || !tail || head.length + tail.length >= 16) return undefined;
  return [...head, ...new Array<number>(16 - head.length - tail.length).fill(0), ...tail];
}

/** Reads `address` or `address/bits`. */
export function parseNetwork(text: string): Network | undefined {
  const [, address = "", bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const bytes = address.includes(":") ? parseV6(address) : parseV4(address);
  if (!bytes) return undefined;
  const prefixBits = bits === undefined ? 8 * bytes.length : Number(bits);
  return prefixBits <= 8 * bytes.length ? { bytes, prefixBits } : undefined;
}

/** The address may be as a dual-stack socket reports it: IPv4 behind `::ffff:`, or IPv6 with a zone. */
export function isInNetwork(address: string, networkText: string): boolean {
  const network = parseNetwork(networkText);
  const bytes = parseNetwork(address.replace(/^::ffff:(?=\d+\.)|%.*/i, ""))?.bytes;
  if (!network || bytes?.length !== network.bytes.length) return false;
  return network.bytes.every((byte, at) => {
    const ignoredBits = Math.min(8, Math.max(0, 8 * (at + 1) - network.prefixBits));
    return (byte ^ (bytes[at] as number)) >> ignoredBits === 0;
  });
}
