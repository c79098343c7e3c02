/**
 * A link's frame is a msgpack array of `PeerMessage`s. Each is a map, except for the three that every write needs, which
 * as arrays cost half as much:
 *
 *   [0, committed, [[zxid, previous, payload, membership], ...], durable, heldByAll]   entries
 *   [1, zxid, isSynced, bytes]                                                         ack
 *   [2, epoch, submitterId, sequence, runs, requests]                                  submit
 */
import { MarshallingError } from "@pocketzoo/protocol";
import { packEntry, unpackEntry } from "@pocketzoo/storage";
import { decode } from "@pocketzoo/transport";
import { isBoolean, isBytes, isCount, isZxid } from "@pocketzoo/utilities";
import { isMapMessage, type PeerMessage } from "./messages.ts";
import { fromVersion2 } from "./version-2.ts";
import { membership } from "./zab-shapes.ts";

const ENTRIES = 0;
const ACK = 1;
const SUBMIT = 2;

/** Throws unless every message is well formed. */
export function decodeMessages(bytes: Buffer, version: number | undefined): PeerMessage[] {
  const items = decode(bytes);
  if (!Array.isArray(items)) return refuse();
  return (version === 2 ? items.flatMap(fromVersion2) : items).map(unpack);
}

/** What is encoded for a message. */
export function packMessage(message: PeerMessage): unknown {
  switch (message.type) {
    case "entries":
      return [ENTRIES, message.committed, message.entries.map(packEntry), message.durable, message.heldByAll];
    case "ack":
      return [ACK, message.zxid, message.isSynced, message.bytes];
    case "submit":
      return [SUBMIT, message.epoch, message.submitterId, message.sequence, message.runs, message.requests];
    default:
      return message;
  }
}

function unpack(item: unknown): PeerMessage {
  if (!Array.isArray(item)) return isMapMessage(item) ? item : refuse();
  switch (item[0]) {
    case ENTRIES: {
      const [, committed, entries, durable, heldByAll] = item;
      if (!isZxid(committed) || !isEntryList(entries) || !isZxid(durable) || !isZxid(heldByAll)) refuse();
      return { type: "entries", committed, entries: entries.map(unpackEntry), durable, heldByAll };
    }
    case ACK: {
      const [, acked, isSynced, receivedBytes] = item;
      if (!isZxid(acked) || !isBoolean(isSynced) || !isCount(receivedBytes)) refuse();
      return { type: "ack", zxid: acked, isSynced, bytes: receivedBytes };
    }
    case SUBMIT: {
      const [, epoch, submitterId, sequence, runs, requests] = item;
      if (!isCount(epoch) || !isCount(submitterId) || !isCount(sequence) || !isRunList(runs) || !isBytes(requests))
        refuse();
      return { type: "submit", epoch, submitterId, sequence, runs, requests };
    }
    default:
      return refuse();
  }
}

function isEntryList(value: unknown): boolean {
  const isEntry = (each: unknown): boolean =>
    Array.isArray(each) &&
    isZxid(each[0]) &&
    isZxid(each[1]) &&
    (each[2] === null || isBytes(each[2])) &&
    (each[3] === null || membership(each[3]));
  return Array.isArray(value) && value.every(isEntry);
}

function isRunList(value: unknown): boolean {
  return Array.isArray(value) && value.every((run) => Array.isArray(run) && isCount(run.at(-1)));
}

function refuse(): never {
  throw new MarshallingError("These are not peer messages.");
}
