import { isWriteOpcode, type Tree } from "@pocketzoo/core";
import { ErrorCode, type Identity, Opcode, type Reader } from "@pocketzoo/protocol";
import type { Environment, Replicator } from "@pocketzoo/replication/internals";
import { tagPassword } from "../sessions/ended-hosts.ts";
import type { Settings } from "../settings.ts";
import { reconfigRefusalOf } from "../settings.ts";
import { InternalOpcode, requestFrame } from "../state/internal-opcodes.ts";
import type { OutcomeWaiter } from "../state/tree-machine.ts";
import type { AuditLog } from "./audit-log.ts";
import { authenticate, SUPER, withIdentities } from "./authentication.ts";
import type { Availability } from "./availability.ts";
import type { ServedClient } from "./client-state.ts";
import { type Handshake, handshakeRequest, readHandshake, writeReadOnlyResponse } from "./handshake.ts";
import { SaslExchange } from "./sasl.ts";
import { writeSessionPage } from "./session-list.ts";

const NO_BYTES = Buffer.alloc(0);
export const ADMINISTRATIVE_OPCODES: readonly number[] = [Opcode.reconfig, Opcode.listSessions, Opcode.revokeSession];

export interface AdmissionParts {
  readonly machine: { readonly tree: Tree };
  readonly replicator: Replicator<OutcomeWaiter>;
  readonly availability: Availability;
  readonly settings: Settings;
  readonly audit: AuditLog | undefined;
  readonly environment: Pick<Environment, "randomBytes" | "log">;
  connections(): ReadonlyMap<number, ServedClient>;
}

/**
 * The requests that change what a connection may do, and those that administer the ensemble. Each is handled when all
 * before it have been answered.
 */
export class Admission {
  /** It has the identity that the peer demands of clients, if any. */
  isAdmitted = false;
  readonly #parts: AdmissionParts;
  readonly #connection: ServedClient;
  #sasl: SaslExchange | undefined;

  constructor(parts: AdmissionParts, connection: ServedClient) {
    this.#parts = parts;
    this.#connection = connection;
  }

  handshake(frame: Reader): void {
    const {
      settings,
      environment,
      replicator,
      availability: { isServing, isReadOnly },
    } = this.#parts;
    const handshake = readHandshake(frame, settings, environment);
    // A resumed session needs no such check: its log entry comes after everything that the client has seen.
    const isBehind = handshake.lastZxidSeen > replicator.applied.zxid;
    this.#connection.timeoutMs = handshake.timeoutMs;
    this.#gain([]);
    if (isServing && !(isBehind && handshake.sessionId === 0)) this.#join(handshake);
    else if (isReadOnly && handshake.allowsReadOnly && !isBehind) this.#joinReadOnly(handshake);
    else this.#connection.close();
  }

  handle(xid: number, opcode: number, body: Reader): void {
    const isReadOnly = this.#connection.state === "readOnly";
    if (opcode === Opcode.auth) this.#authenticate(xid, body);
    else if (opcode === Opcode.sasl) this.#logIn(xid, body);
    else if (!this.isAdmitted) this.#replyAndClose(xid, ErrorCode.authRequired);
    else if (isReadOnly && opcode === Opcode.closeSession) this.#replyAndClose(xid, ErrorCode.ok);
    else if (isReadOnly && (isWriteOpcode(opcode) || ADMINISTRATIVE_OPCODES.includes(opcode)))
      this.#reply(xid, ErrorCode.notReadOnly);
    else if (opcode === Opcode.reconfig) this.#reconfig(xid, body);
    else if (opcode === Opcode.listSessions) this.#listSessions(xid, body.longAsNumber());
    else if (opcode === Opcode.revokeSession) this.#revokeSession(xid, body);
    else this.#replyAndClose(xid, ErrorCode.unimplemented);
  }

  #join(handshake: Handshake): void {
    const connection = this.#connection;
    const confirmLease = connection.arrival.renewer?.lease.renewing();
    const hostId = handshake.sessionId === 0 ? connection.arrival.hostId : undefined;
    const password = hostId ? tagPassword(handshake.password, hostId, connection.connectionId) : handshake.password;
    this.#submit(handshakeRequest({ ...handshake, password }), (tree) => {
      const code = tree.applyNext(connection, handshake.allowsReadOnly === undefined ? 0 : 1);
      if (code !== ErrorCode.ok) {
        connection.close();
        return;
      }
      connection.identify(handshake.sessionId || tree.state.lastSessionId, connection.identities);
      confirmLease?.(handshake.timeoutMs);
      this.#reopen();
    });
  }

  /** Without a quorum no session can be made or checked, so the client gets one that exists on this connection alone. */
  #joinReadOnly(handshake: Handshake): void {
    const connection = this.#connection;
    connection.state = "readOnly";
    writeReadOnlyResponse(
      connection.output,
      handshake,
      handshake.sessionId > 0 ? handshake.sessionId : connection.connectionId,
    );
  }

  #authenticate(xid: number, body: Reader): void {
    body.int();
    const { authentication } = this.#parts.settings;
    const gained = authenticate(body.string(), body.buffer() ?? NO_BYTES, this.#connection.identities, authentication);
    if (gained && this.#gain(gained)) this.#reply(xid, ErrorCode.ok);
    else this.#replyAndClose(xid, ErrorCode.authFailed);
  }

  /** A SASL reply carries a token even when it fails. Without users, the null token says that none is on offer. */
  #logIn(xid: number, body: Reader): void {
    const {
      settings,
      environment,
      machine: { tree },
    } = this.#parts;
    const { saslUsers, requiredSchemes } = settings.authentication;
    const reply = (code: ErrorCode, token: string | null): void =>
      tree.reply(this.#connection, xid, code, (output) => output.string(token));
    if (saslUsers === null) {
      reply(ErrorCode.ok, null);
      return;
    }
    this.#sasl ??= new SaslExchange(saslUsers, environment);
    const step = this.#sasl.step(body.buffer());
    if (step && this.#gain(step.identities)) {
      reply(ErrorCode.ok, step.token);
      return;
    }
    const client = this.#connection.arrival.remote?.host ?? "in-process";
    environment.log("warn", "Refused a SASL login: the user, password or mechanism (DIGEST-MD5) is wrong", { client });
    reply(requiredSchemes.includes("sasl") ? ErrorCode.authRequired : ErrorCode.authFailed, null);
    this.#connection.close();
  }

  #gain(gained: readonly Identity[]): boolean {
    const connection = this.#connection;
    const identities = withIdentities(connection.identities, gained);
    if (!identities) return false;
    const { requiredSchemes } = this.#parts.settings.authentication;
    connection.identify(connection.sessionId, identities);
    this.isAdmitted =
      requiredSchemes.length === 0 ||
      !connection.arrival.remote ||
      identities.some(({ scheme }) => scheme === "super" || requiredSchemes.includes(scheme));
    return true;
  }

  /** Once accepted, a reconfig is a goal in the replicated membership. The reply waits until that is reached or given up. */
  #reconfig(xid: number, request: Reader): void {
    const { source, offset, end } = request;
    const refusal = reconfigRefusalOf(this.#parts.settings);
    if (refusal) {
      this.#reply(xid, refusal);
      return;
    }
    const audited = this.#parts.audit?.begin(this.#connection, Opcode.reconfig, request);
    const finish = (code: ErrorCode): void => {
      if (audited) this.#parts.audit?.finish(audited, code);
      if (code === ErrorCode.ok) this.#parts.machine.tree.replyConfig(this.#connection, xid);
      else this.#reply(xid, code);
      this.#reopen();
    };
    this.#submit(
      requestFrame(Opcode.reconfig, (body) => body.raw(source, offset, end)),
      (tree) => {
        const code = tree.applyNext();
        if (code !== ErrorCode.ok) return finish(code);
        this.#parts.replicator.whenReconfigured((failure) =>
          finish(failure ? ErrorCode.newConfigNoQuorum : ErrorCode.ok),
        );
      },
    );
  }

  /** A page waits for a commit, so it is up to date, and one client can ask for only one at a time. */
  #listSessions(xid: number, afterId: number): void {
    const { replicator, connections } = this.#parts;
    this.#submit(requestFrame(InternalOpcode.renew), (tree) => {
      const code = tree.applyNext();
      const listing = {
        tree,
        afterId,
        peerId: replicator.zab.id,
        connections: connections(),
        isDetailed: this.#isSuper,
      };
      if (code !== ErrorCode.ok) this.#reply(xid, code);
      else tree.reply(this.#connection, xid, code, (output) => writeSessionPage(output, listing));
      this.#reopen();
    });
  }

  #revokeSession(xid: number, request: Reader): void {
    const audited = this.#parts.audit?.begin(this.#connection, Opcode.revokeSession, request);
    const sessionId = request.long();
    const finish = (code: ErrorCode): void => {
      if (audited) this.#parts.audit?.finish(audited, code);
      this.#reply(xid, code);
      this.#reopen();
    };
    if (!this.#isSuper || sessionId === BigInt(this.#connection.sessionId)) {
      finish(this.#isSuper ? ErrorCode.badArguments : ErrorCode.noAuth);
      return;
    }
    this.#submit(
      requestFrame(Opcode.revokeSession, (body) => body.long(sessionId)),
      // Not the outcome's own reply, which is a connect response.
      (tree) => finish(tree.applyNext()),
    );
  }

  get #isSuper(): boolean {
    return this.#connection.identities.some(({ scheme }) => scheme === SUPER.scheme);
  }

  #submit(request: Buffer, settle: (tree: Tree) => void): void {
    this.#connection.state = "waiting";
    this.#parts.replicator.submitter.submit(this.#connection.context, { settle }, request);
  }

  #reopen(): void {
    if (this.#connection.state !== "waiting") return;
    this.#connection.state = "open";
    this.#connection.notified();
  }

  #reply(xid: number, code: ErrorCode): void {
    this.#parts.machine.tree.reply(this.#connection, xid, code);
  }

  #replyAndClose(xid: number, code: ErrorCode): void {
    this.#reply(xid, code);
    this.#connection.close();
  }
}
