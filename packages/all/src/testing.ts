/**
 * `pocketzoo/testing`: throwaway ensembles and replicas, with faults on demand.
 *
 * @module
 */
export * from "@pocketzoo/testing";
