import {
  ErrorCode,
  errorForCode,
  MarshallingError,
  Opcode,
  PASSWORD_BYTES,
  type Reader,
  Writer,
  Xid,
} from "@pocketzoo/protocol";
import { Queue } from "@pocketzoo/utilities";
import type { ClientSettings, Credential, SessionKey } from "../options.ts";
import { Alarm, type Instant, now } from "../runtime.ts";
import type { ClientChannel, Endpoint, SessionRenewal } from "./endpoint.ts";
import { FrameReader } from "./frame-reader.ts";
import { answerChallenge } from "./sasl.ts";

/** Small, so that a port with another protocol is rejected at its first bytes. */
const HANDSHAKE_BYTES_MAX = 256;
/** SASL runs before any request, so its xid cannot be mistaken for another. */
const SASL_XID = 1;

export interface ConnectRequest {
  readonly session: SessionKey | undefined;
  readonly lastZxidSeen: bigint;
  readonly credentials: readonly Credential[];
  /** How long the handshake and the login may take. */
  readonly timeoutMs: number;
}

export interface ConnectResponse extends SessionKey {
  readonly timeoutMs: number;
  readonly readOnly: boolean;
  readonly requestedAt: Instant;
}

interface ConnectionListener {
  /** The server granted the session and accepted every credential. */
  ready(response: ConnectResponse): void;
  /** `reader` is positioned after the xid. Throwing breaks the connection. */
  replied(xid: number, reader: Reader): void;
  notified(type: number, serverPath: string): void;
  /** The last call. The cause is a `SessionExpiredError` if the server said so. */
  lost(cause: Error): void;
}

/** One channel to one server: its handshake, its login, and the frames that are not ordinary requests. */
export class ServerConnection {
  readonly endpoint: Endpoint;
  readonly renewer: SessionRenewal | undefined;
  readonly input: FrameReader;

  readonly #settings: ClientSettings;
  readonly #listener: ConnectionListener;
  readonly #channel: ClientChannel;
  readonly #writer = new Writer();
  readonly #deadline: Alarm;
  /** Handles the next frame while the handshake or SASL is under way. */
  #handshakeStep: ((reader: Reader) => void) | undefined;
  /** Auth replies may overtake others, but not each other. */
  readonly #authReplies = new Queue<(code: number) => void>();
  #pingsUnanswered = 0;
  #onPingsAnswered: (() => void) | undefined;
  #open = true;

  constructor(endpoint: Endpoint, handshake: ConnectRequest, settings: ClientSettings, listener: ConnectionListener) {
    this.endpoint = endpoint;
    this.#settings = settings;
    this.#listener = listener;
    this.#deadline = new Alarm(settings.runtime);
    const requestedAt = now(settings.runtime);
    this.input = new FrameReader(HANDSHAKE_BYTES_MAX, settings.runtime, {
      frame: (reader) => (this.#handshakeStep ? this.#handshakeStep(reader) : this.#dispatch(reader)),
      ended: (cause) => this.fail(cause ?? new Error(this.#closeReason())),
      setPaused: (isPaused) => this.#channel.setPaused?.(isPaused),
    });
    this.#channel = endpoint.open(this.input);
    this.renewer = this.#channel.renewer;
    if (this.renewer === undefined) {
      const { timeoutMs } = handshake;
      this.#deadline.set(timeoutMs, () => this.fail(new Error(`no answer within ${timeoutMs} ms`)));
    }
    this.#handshakeStep = (reader) => this.#handleConnectResponse(reader, requestedAt, handshake.credentials);
    this.#sendFrame((writer) => {
      const { id = 0n, password = Buffer.alloc(PASSWORD_BYTES) } = handshake.session ?? {};
      writer.int(0).long(handshake.lastZxidSeen).int(settings.sessionTimeoutMs);
      writer.long(id).buffer(password).bool(settings.readOnly);
    });
  }

  write(bytes: Buffer): void {
    if (this.#open) this.#channel.write(bytes);
  }

  /** For a request whose reply carries a fixed xid. */
  send(xid: number, opcode: Opcode, writeBody?: (writer: Writer) => void): void {
    this.#sendFrame((writer) => {
      writer.int(xid).int(opcode);
      writeBody?.(writer);
    });
  }

  ping(answered?: () => void): void {
    this.#pingsUnanswered++;
    if (answered) this.#onPingsAnswered = answered;
    this.send(Xid.ping, Opcode.ping);
  }

  authenticate({ scheme, credential }: Credential, answered: (code: number) => void): void {
    this.#authReplies.push(answered);
    this.send(Xid.auth, Opcode.auth, (writer) => writer.int(0).string(scheme).buffer(Buffer.from(credential)));
  }

  fail(cause: Error): void {
    if (!this.#open) return;
    this.close();
    this.#listener.lost(cause);
  }

  /** The listener gets no further call. */
  close(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#deadline.clear();
    this.input.stop();
    this.#channel.close();
    while (this.#authReplies.length > 0) this.#authReplies.shift()?.(ErrorCode.connectionLoss);
  }

  #closeReason(): string {
    return this.input.hasActivity || this.#handshakeStep === undefined
      ? "the server closed the connection"
      : "the server closed the connection before the handshake (it may have no quorum, be full, or expect TLS)";
  }

  #sendFrame(writeBody: (writer: Writer) => void): void {
    const frame = this.#writer.beginFrame();
    writeBody(this.#writer);
    this.#writer.endFrame(frame);
    this.write(this.#writer.take());
  }

  #dispatch(reader: Reader): void {
    const xid = reader.int();
    if (xid >= 0) {
      this.#listener.replied(xid, reader);
      return;
    }
    const code = readCode(reader);
    if (xid === Xid.auth) this.#authReplies.shift()?.(code);
    if (code !== ErrorCode.ok) throw errorForCode(code);
    if (xid === Xid.notification) {
      const type = reader.int();
      reader.int();
      this.#listener.notified(type, reader.string() ?? "");
    } else if (xid === Xid.ping && --this.#pingsUnanswered === 0) {
      const answered = this.#onPingsAnswered;
      this.#onPingsAnswered = undefined;
      answered?.();
    }
  }

  #handleConnectResponse(reader: Reader, requestedAt: Instant, credentials: readonly Credential[]): void {
    reader.int();
    const timeoutMs = reader.int();
    const id = reader.long();
    const password = reader.buffer();
    if (timeoutMs <= 0) throw errorForCode(ErrorCode.sessionExpired);
    if (password === null) throw new MarshallingError("The handshake's reply has no password.");
    const readOnly = reader.remaining > 0 && reader.bool();
    const response = { id, password: Buffer.from(password), timeoutMs, readOnly, requestedAt };
    this.input.setFrameBytesMax(this.#settings.replyBytesMax);
    this.#logIn(() => this.#sendCredentials(credentials, response));
  }

  #logIn(done: () => void): void {
    const { sasl } = this.#settings;
    if (sasl === undefined) {
      done();
      return;
    }
    this.#exchangeToken("", (challenge) => {
      const { response, verify } = answerChallenge(sasl, challenge);
      this.#exchangeToken(response, (proof) => {
        verify(proof);
        done();
      });
    });
  }

  #exchangeToken(token: string, answered: (token: Buffer | null) => void): void {
    this.#handshakeStep = (reader) => {
      reader.int();
      const code = readCode(reader);
      if (code !== ErrorCode.ok) throw errorForCode(code === ErrorCode.authRequired ? ErrorCode.authFailed : code);
      answered(reader.buffer());
    };
    this.send(SASL_XID, Opcode.sasl, (writer) => writer.string(token));
  }

  #sendCredentials(credentials: readonly Credential[], response: ConnectResponse): void {
    this.#handshakeStep = undefined;
    let missing = credentials.length + 1;
    const accepted = (code: number): void => {
      if (code !== ErrorCode.ok || --missing > 0) return;
      this.#deadline.clear();
      this.#listener.ready(response);
    };
    for (const credential of credentials) this.authenticate(credential, accepted);
    accepted(ErrorCode.ok);
  }
}

/** Skips the zxid: only an ordinary reply advances the last zxid seen. */
function readCode(reader: Reader): number {
  reader.skip(8);
  return reader.int();
}
