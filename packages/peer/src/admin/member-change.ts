import { BadArgumentsError, ErrorCode, errorForCode, Opcode, Reader } from "@pocketzoo/protocol";
import type { Replicator } from "@pocketzoo/replication/internals";
import { encode } from "@pocketzoo/transport";
import { OutcomeUnknownError, type PocketzooError } from "@pocketzoo/utilities";
import type { MemberChange } from "@pocketzoo/zab";
import type { AuditLog } from "../clients/audit-log.ts";
import { SUPER } from "../clients/authentication.ts";
import { InternalOpcode, requestFrame } from "../state/internal-opcodes.ts";
import type { OutcomeWaiter } from "../state/tree-machine.ts";
import { NO_SESSION } from "../state/tree-preparer.ts";

const APPLICATION = { sessionId: 0, identities: [SUPER], arrival: {} };

/**
 * A change of members that the peer's own application asks for. It needs no session, and no ACL applies. Resolves with
 * false if the leader is of format version 2, which lacks this request.
 */
export function changeMembers(
  replicator: Replicator<OutcomeWaiter>,
  change: MemberChange,
  audit: AuditLog | undefined,
): Promise<boolean> {
  const audited = audit?.begin(APPLICATION, Opcode.reconfig, new Reader());
  return new Promise((resolve, reject) => {
    const finish = (failure: PocketzooError | undefined): void => {
      if (audited) audit?.finishWith(audited, failure);
      if (failure) reject(failure);
      else resolve(true);
    };
    const waiter: OutcomeWaiter = {
      settle(tree) {
        const code = tree.applyNext();
        if (code === ErrorCode.ok) replicator.whenReconfigured(finish);
        else if (code !== ErrorCode.unimplemented) finish(refusalFor(code));
        else {
          if (audited) audit?.forget(audited);
          resolve(false);
        }
      },
      abandon: () =>
        finish(
          new OutcomeUnknownError(
            "This peer caught up from a snapshot, which may or may not hold the change. Read status().members.",
          ),
        ),
    };
    const request = requestFrame(InternalOpcode.changeMembers, (body) => body.buffer(encode(change)));
    replicator.submitter.submit(NO_SESSION, waiter, request);
  });
}

function refusalFor(code: ErrorCode): PocketzooError {
  if (code !== ErrorCode.badArguments) return errorForCode(code);
  return new BadArgumentsError(
    "The members were not changed. There must be a voter, each member needs an address of its own, and 255 are the most.",
  );
}
