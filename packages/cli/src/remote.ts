/** How a command reaches its servers. */
import { type Client, type ClientTlsOptions, type ConnectOptions, connect } from "@pocketzoo/client";
import { optionalNumber, type Values } from "./command.ts";
import { Exit, refuse } from "./exit.ts";
import { readText } from "./files.ts";

export const SERVER_FLAGS = {
  server: {
    type: "string",
    short: "s",
    value: "HOSTS",
    help: "host:port,host:port[/chroot]. Default: $POCKETZOO_SERVER, or 127.0.0.1:2181",
  },
  timeout: { type: "string", value: "MS", help: "How long to try to reach a server. Default: 5000" },
  tls: { type: "boolean", help: "Use TLS. --ca and --cert imply it" },
  ca: { type: "string", value: "FILE", help: "Trust this PEM authority instead of the system's" },
  cert: { type: "string", value: "FILE", help: "Present this PEM certificate" },
  key: { type: "string", value: "FILE", help: "Its key, if not in the same file. Password: $POCKETZOO_KEY_PASSWORD" },
} as const;

const LOGIN_FLAGS = {
  auth: {
    type: "string",
    multiple: true,
    value: "SCHEME:ID",
    help: "Such as digest:user:password. May be repeated. Default: $POCKETZOO_AUTH",
  },
  sasl: { type: "string", value: "USER:PASSWORD", help: "Log in with DIGEST-MD5. Default: $POCKETZOO_SASL" },
  "read-only": { type: "boolean", help: "Accept a server without a quorum, whose data may be stale" },
} as const;

export const SESSION_FLAGS: typeof SERVER_FLAGS & typeof LOGIN_FLAGS = { ...SERVER_FLAGS, ...LOGIN_FLAGS };

export type ServerValues = Values<typeof SERVER_FLAGS>;
export type SessionValues = Values<typeof SESSION_FLAGS>;

export function serversOf(flags: ServerValues): { connectString: string; tls: ClientTlsOptions; timeoutMs: number } {
  return {
    connectString: flags.server ?? (process.env.POCKETZOO_SERVER || "127.0.0.1:2181"),
    tls: tlsOf(flags),
    timeoutMs: optionalNumber("--timeout", flags.timeout, 1) ?? 5000,
  };
}

function tlsOf({ tls = false, ca, cert, key }: ServerValues): ClientTlsOptions {
  if (key !== undefined && cert === undefined) refuse("--key needs its certificate. Add --cert.");
  if (ca === undefined && cert === undefined) return tls;
  return {
    ca: ca && readText(ca, "--ca"),
    cert: cert && readText(cert, "--cert"),
    key: cert && readText(key ?? cert, "--key"),
    passphrase: process.env.POCKETZOO_KEY_PASSWORD,
  };
}

/** The text holds a password, so it is never quoted. */
function splitLogin(text: string, problem: string): [string, string] {
  const colon = text.indexOf(":");
  return colon > 0 ? [text.slice(0, colon), text.slice(colon + 1)] : refuse(problem);
}

function credentialsOf(flags: SessionValues): ConnectOptions {
  const { POCKETZOO_AUTH, POCKETZOO_SASL } = process.env;
  const auth = (flags.auth ?? (POCKETZOO_AUTH ? [POCKETZOO_AUTH] : [])).map((text) => {
    const [scheme, credential] = splitLogin(text, "--auth must be SCHEME:ID, such as digest:user:password.");
    return { scheme, credential };
  });
  const login = flags.sasl ?? POCKETZOO_SASL;
  if (!login) return { auth };
  const [user, password] = splitLogin(login, "--sasl must be USER:PASSWORD.");
  return { auth, sasl: { user, password } };
}

/** Runs `act` in a session that has seen every earlier write, so that one command sees what the last one did. */
export async function inSession(flags: SessionValues, act: (client: Client) => Promise<void>): Promise<number> {
  const { connectString, tls, timeoutMs } = serversOf(flags);
  const client = await connect(connectString, {
    ...credentialsOf(flags),
    tls,
    connectTimeoutMs: timeoutMs,
    readOnly: flags["read-only"],
  });
  try {
    if (!client.readOnly) await client.sync();
    await act(client);
    return Exit.ok;
  } finally {
    await client.close();
  }
}
