import { NoNodeError, parseConnectString, type SessionInfo } from "@pocketzoo/client";
import { formatAddress, hex } from "@pocketzoo/utilities";
import { type Command, command } from "../command.ts";
import { Exit, refuse } from "../exit.ts";
import { columns, printNote, report } from "../output.ts";
import { inSession, SESSION_FLAGS, type SessionValues, serversOf } from "../remote.ts";

const AS_SUPER = "--auth digest:super:PASSWORD";

export const showSessions: Command = command({
  operands: [],
  flags: SESSION_FLAGS,
  notes: [
    "A peer knows only its own connections, so name every peer in --server to see where each session is.",
    `Client addresses and ephemeral paths need ${AS_SUPER}. To end a session, see "pocketzoo sessions revoke".`,
  ],
  async run(flags) {
    const sessions = await gather(flags);
    const table = columns([["SESSION", "TIMEOUT", "PEER", "CLIENT", "EPHEMERALS"], ...sessions.map(rowOf)]);
    report(flags, sessions, sessions.length > 0 ? table : ["There is no other session."]);
    return Exit.ok;
  },
});

export const revoke: Command = command({
  operands: ["SESSION"],
  flags: SESSION_FLAGS,
  notes: [
    "The session can do nothing from now on. Its locks and ephemeral nodes go once its timeout has passed.",
    `It needs the super user's password in ${AS_SUPER}.`,
  ],
  run(flags, text) {
    if (!/^0x[\da-f]{1,16}$/i.test(text)) {
      refuse(
        `SESSION is ${JSON.stringify(text)}, but must be an id in hexadecimal, as "pocketzoo sessions" prints it.`,
      );
    }
    const id = BigInt.asIntN(64, BigInt(text));
    return inSession(flags, async (client) => {
      if (!(await client.revokeSession(id)))
        throw new NoNodeError(`There is no session ${hex(id)}. It may have ended.`);
      report(flags, { id, isRevoked: true }, [
        `Revoked ${hex(id)}. Its locks and ephemeral nodes go once its timeout has passed.`,
      ]);
    });
  },
});

/** Asks every server, and leaves out the sessions that the asking opens. */
async function gather(flags: SessionValues): Promise<SessionInfo[]> {
  const servers = parseConnectString(serversOf(flags).connectString).addresses.map(formatAddress);
  const byId = new Map<bigint, SessionInfo>();
  const ownIds = new Set<bigint>();
  const failures: { server: string; error: Error }[] = [];
  const ask = (server: string): Promise<unknown> =>
    inSession({ ...flags, server }, async (client) => {
      ownIds.add(client.session.id);
      for (const session of await client.sessions()) {
        if (byId.get(session.id)?.peer === undefined) byId.set(session.id, session);
      }
    }).catch((error: Error) => failures.push({ server, error }));
  await Promise.all(servers.map(ask));
  if (failures.length === servers.length) throw failures[0]?.error;
  for (const { server, error } of failures)
    printNote(flags, `${server} did not list its connections. ${error.message}`);
  return [...byId.values()].filter(({ id }) => !ownIds.has(id)).sort((a, b) => Number(a.id - b.id));
}

function rowOf({ id, timeoutMs, isRevoked, peer, address, ephemeralCount, ephemerals }: SessionInfo): string[] {
  const paths = ephemerals.length > 0 && ephemerals.length < ephemeralCount ? [...ephemerals, "..."] : ephemerals;
  const client = isRevoked ? "revoked" : (address ?? "-");
  return [hex(id), `${timeoutMs} ms`, `${peer ?? "-"}`, client, [ephemeralCount, ...paths].join(" ")];
}
