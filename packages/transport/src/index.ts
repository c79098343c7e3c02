export * from "./certificates.ts";
export * from "./codec.ts";
export * from "./listen.ts";
export * from "./local-sockets.ts";
export * from "./port-multiplexer.ts";
export * from "./socket-wire.ts";
export * from "./wire.ts";
export * from "./workers.ts";
