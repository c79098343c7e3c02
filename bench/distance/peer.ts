/** A program that runs one peer. Its argument is the options, in JSON. */
import { startPeer } from "@pocketzoo/peer";

const peer = await startPeer(JSON.parse(process.argv[2] as string));
await peer.ready();
process.send?.({ role: peer.role, clientPort: peer.clientPort });
