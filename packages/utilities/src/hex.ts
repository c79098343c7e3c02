/** Writes a zxid or a session id as ZooKeeper does: unsigned, in hexadecimal. */
export function hex(id: number | bigint): string {
  return `0x${BigInt.asUintN(64, BigInt(id)).toString(16)}`;
}
