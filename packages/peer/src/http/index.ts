export { createHttpHandler, type HttpHandler, type HttpHandlerOptions } from "./handler.ts";
