/** Writes files in Apache ZooKeeper's formats, for cases that a real server leaves only by chance. */
import { deflateSync } from "node:zlib";
import { OPEN_ACL, Opcode, Writer, writeAcl, writeStrings } from "@pocketzoo/protocol";

/** A zlib stream ends with the Adler-32 of its contents. */
const adler32 = (bytes) => deflateSync(bytes, { level: 0, memLevel: 1 }).subarray(-4);
const header = (magic) => new Writer().raw(Buffer.from(magic)).int(2).long(0n);

export const BUILT_INS = ["", "/zookeeper", "/zookeeper/quota", "/zookeeper/config"].map((path) => ({ path }));

export function snapshotBody(nodes, { sessions = [], acls = [] } = {}) {
  const output = header("ZKSN");
  output.list(sessions, (_, id) => output.long(id).int(5000));
  output.list([...acls.entries()], (_, [key, acl]) => writeAcl(output.longFromNumber(key), acl));
  for (const { path, data = "", aclKey = -1, zxid = 0n, pzxid = zxid, sequence = 0, owner = 0n } of nodes) {
    output.string(path).string(data).longFromNumber(aclKey).long(zxid).long(zxid).long(1n).long(1n);
    output.int(0).int(sequence).int(0).long(owner).long(pzxid);
  }
  return output.string("/").take();
}

export const sealSnapshot = (body) => new Writer().raw(body).int(0).raw(adler32(body)).string("/").take();

/** Literals alone, with one of each kind of copy wherever a byte repeats twelve times. */
export function snappyStream(bytes) {
  const output = new Writer().raw(Buffer.from("\x82SNAPPY\0", "latin1")).int(1).int(1);
  for (let start = 0; start < bytes.length; start += 120) {
    const block = bytes.subarray(start, start + 120);
    const packed = [block.length];
    for (let at = 0; at < block.length; ) {
      const isRun = at > 0 && at + 12 <= block.length && block.subarray(at, at + 12).every((b) => b === block[at - 1]);
      const literal = block.subarray(at, at + 5);
      if (isRun) packed.push(0b1, 1, 0b1110, 1, 0, 0b1111, 1, 0, 0, 0);
      else packed.push(...(at % 2 ? [(literal.length - 1) << 2] : [60 << 2, literal.length - 1]), ...literal);
      at += isRun ? 12 : literal.length;
    }
    output.buffer(Buffer.from(packed));
  }
  return output.take();
}

function change(type, write) {
  const body = new Writer();
  write(body);
  return { type, body: body.take() };
}

function creation(type, path, sequence, { data = "", acl = OPEN_ACL, ephemeral = false, ttlMs = 0 } = {}) {
  return change(type, (body) => {
    writeAcl(body.string(path).string(data), acl);
    if (type === Opcode.create) body.bool(ephemeral);
    body.int(sequence);
    if (type === Opcode.createTtl) body.longFromNumber(ttlMs);
  });
}

export const logged = {
  create: (path, sequence, options) => creation(Opcode.create, path, sequence, options),
  container: (path, sequence) => creation(Opcode.createContainer, path, sequence),
  ttl: (path, sequence, ttlMs) => creation(Opcode.createTtl, path, sequence, { ttlMs }),
  delete: (path) => change(Opcode.delete, (body) => body.string(path)),
  set: (path, data, version) => change(Opcode.setData, (body) => body.string(path).string(data).int(version)),
  setAcl: (path, acl, version) =>
    change(Opcode.setAcl, (body) => {
      writeAcl(body.string(path), acl);
      body.int(version);
    }),
  multi: (...steps) => change(Opcode.multi, (body) => body.list(steps, (_, it) => body.int(it.type).buffer(it.body))),
  error: () => change(Opcode.error, (body) => body.int(-101)),
  closeSession: (paths) => change(Opcode.closeSession, (body) => paths && writeStrings(body, paths)),
};

export const SESSION_ID = 0x100_0000_0000_0001n;

export function transactions(firstZxid, changes) {
  return changes.map(({ type, body }, index) => {
    const zxid = firstZxid + BigInt(index);
    return new Writer().long(SESSION_ID).int(index).long(zxid).long(2n).int(type).raw(body).take();
  });
}

export function logFile(payloads) {
  const output = header("ZKLG");
  for (const payload of payloads) output.int(0).raw(adler32(payload)).buffer(payload).raw(Buffer.of(0x42));
  return output.raw(Buffer.alloc(40)).take();
}
