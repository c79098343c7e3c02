import type { MessagePort } from "node:worker_threads";
import type { Certificates, Listening } from "@pocketzoo/transport";

export interface SecretSecurity {
  /** At least one. Two peers link if they have any in common. */
  readonly secrets: readonly string[];
}

export interface CertificateSecurity {
  readonly certificates: Certificates;
  readonly ciphers?: string;
}

export type LinkSecurity = SecretSecurity | CertificateSecurity | null;

export interface LinkOptions {
  /** Null for a replica that no other can dial. */
  readonly listening: Listening | null;
  readonly security: LinkSecurity;
}

/** A port to another replica of this process. Their links are wires of a `PortMultiplexer` on it. */
export interface Sibling {
  /** From `siblingKey`. */
  readonly key: string;
  readonly port: MessagePort;
}

export function siblingKey(id: number, address: string): string {
  return `${id}@${address}`;
}
