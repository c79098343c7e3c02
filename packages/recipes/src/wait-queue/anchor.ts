/**
 * A persistent child that is no contender. It keeps a queue's own node from being swept, in case that is a container,
 * which a client cannot tell. It is no foreign node.
 */
export const ANCHOR_NAME = "pocketzoo-anchor";
