import { type Client, type MembershipChange, NoAuthError } from "@pocketzoo/client";
import { formatServerLine, parseServerLine } from "@pocketzoo/peer/logic";
import { type Command, command, wholeNumber } from "../command.ts";
import { refuse } from "../exit.ts";
import { columns, report } from "../output.ts";
import { inSession, SESSION_FLAGS, type SessionValues } from "../remote.ts";

type Member = ReturnType<typeof parseServerLine>;

const NEEDS = "It needs reconfigEnabled=true, and the super user's password in --auth digest:super:PASSWORD.";

export const listMembers: Command = command({
  operands: [],
  flags: SESSION_FLAGS,
  run: (flags) => inSession(flags, async (client) => show(flags, (await client.getConfig()).data)),
});

export const add: Command = command({
  operands: ["ID", "SERVER"],
  flags: SESSION_FLAGS,
  notes: [
    "SERVER is written as in zoo.cfg: host:port:electionPort[:observer][;clientPort]. Start the new peer first.",
    NEEDS,
  ],
  run(flags, id, line) {
    const joining = [formatServerLine(parseServerLine(wholeNumber("ID", id), line))];
    return inSession(flags, (client) => change(flags, client, { joining }));
  },
});

export const remove: Command = command({
  operands: ["ID"],
  flags: SESSION_FLAGS,
  notes: ["Stop the peer afterwards.", NEEDS],
  run: (flags, id) => changeMember(flags, wholeNumber("ID", id), (member) => ({ leaving: [member.id] })),
});

export const promote: Command = command({
  operands: ["ID"],
  flags: SESSION_FLAGS,
  notes: [NEEDS],
  run: (flags, id) =>
    changeMember(flags, wholeNumber("ID", id), (member, fromVersion) => ({
      joining: [formatServerLine({ ...member, role: "voter" })],
      fromVersion,
    })),
});

function changeMember(
  flags: SessionValues,
  id: number,
  plan: (member: Member, version: bigint) => MembershipChange,
): Promise<number> {
  return inSession(flags, async (client) => {
    const { members, version } = parseConfig((await client.getConfig()).data);
    const member = members.find((each) => each.id === id);
    if (!member) refuse(`There is no peer ${id}. See "pocketzoo members list".`);
    await change(flags, client, plan(member, version));
  });
}

async function change(flags: SessionValues, client: Client, wanted: MembershipChange): Promise<void> {
  const { data } = await client.reconfig(wanted).catch((error: unknown) => {
    throw error instanceof NoAuthError ? new NoAuthError(`The change is not allowed. ${NEEDS}`) : error;
  });
  show(flags, data);
}

function parseConfig(data: Buffer): { members: Member[]; version: bigint } {
  const text = data.toString();
  return {
    members: [...text.matchAll(/^server\.(\d+)=(.*)$/gm)].map(([, id, line = ""]) => parseServerLine(Number(id), line)),
    version: BigInt(`0x${/^version=([\da-f]+)$/m.exec(text)?.[1] ?? 0}`),
  };
}

function show(flags: SessionValues, data: Buffer): void {
  const { members: listed, version } = parseConfig(data);
  // Elections use the peer links, so the election port is unused.
  const members = listed.map((member) => ({ ...member, address: member.address.replace(/(:\d+):\d+$/, "$1") }));
  const rows = members.map(({ id, role, address, clientAddress }) => [`${id}`, role, address, clientAddress ?? "-"]);
  const table = columns([["ID", "ROLE", "ADDRESS", "CLIENTS"], ...rows]);
  report(flags, { members, version }, rows.length > 0 ? table : ["The server is standalone: it has no member list."]);
}
