/**
 * `pocketzoo/http`: health checks, metrics and a status page.
 *
 * @module
 */
export * from "@pocketzoo/peer/http";
