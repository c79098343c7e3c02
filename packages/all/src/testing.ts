export * from "@pocketzoo/testing";
