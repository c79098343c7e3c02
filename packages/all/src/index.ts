export * from "@pocketzoo/client";
export * from "@pocketzoo/peer";
