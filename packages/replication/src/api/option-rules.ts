import { LINK_CREDENTIAL_RULES } from "./credentials.ts";
import { DISCOVERY_RULES } from "./discover.ts";
import { BASE_RULES, NETWORK_RULES, PEER_LIST_RULES } from "./options.ts";
import { PEER_WAIT_RULES } from "./waiting.ts";

interface OptionRules {
  readonly base: typeof BASE_RULES;
  readonly network: typeof NETWORK_RULES;
  readonly peerList: typeof PEER_LIST_RULES;
  readonly discovery: typeof DISCOVERY_RULES;
  readonly credentials: typeof LINK_CREDENTIAL_RULES;
  readonly wait: typeof PEER_WAIT_RULES;
}

/** For a package whose options extend a replica's. */
export const OPTION_RULES: OptionRules = {
  base: BASE_RULES,
  network: NETWORK_RULES,
  peerList: PEER_LIST_RULES,
  discovery: DISCOVERY_RULES,
  credentials: LINK_CREDENTIAL_RULES,
  wait: PEER_WAIT_RULES,
};
