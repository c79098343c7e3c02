export * from "@pocketzoo/peer/http";
