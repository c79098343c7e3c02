/** What the test kit and the command build on. It may change in any release. */

export { isLoopback } from "@pocketzoo/utilities";
export { configure } from "./configuration.ts";
export { configureEnsemble, connectStringOf, startWorkers } from "./ensemble.ts";
export { LocalClients, localEndpoint } from "./local-clients.ts";
export { Peer } from "./peer.ts";
export { PeerThread } from "./peer-thread.ts";
export {
  validateClientOptions,
  validateEnsembleOptions,
  validateJoinOptions,
  validatePeerOptions,
} from "./validation.ts";
