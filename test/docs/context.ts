/** What the manual's fragments take for granted, beside the exports of `pocketzoo`. Only the compiler reads this. */
import type { CachedNode, Client, Instance, Peer, StandardSchema } from "pocketzoo";
import type { TestEnsemble } from "pocketzoo/testing";

type Fenced = { fence: bigint; signal: AbortSignal };

export declare const zk: Client;
export declare const peer: Peer;
export declare const zoo: TestEnsemble;
export declare const message: object;
export declare const z: {
  number(): StandardSchema<number>;
  object<Shape>(shape: { [Key in keyof Shape]: StandardSchema<Shape[Key]> }): StandardSchema<Shape>;
};

export declare function hostname(): string;
export declare function settle(options: Fenced): Promise<void>;
export declare function runJobs(options: Fenced): Promise<void>;
export declare function poll(partition: string, options: Fenced): Promise<void>;
export declare function transfer(tokens: ReadonlyMap<string, bigint>): Promise<void>;
export declare function send(message: unknown, options: { signal: AbortSignal }): Promise<void>;
export declare function search(): Promise<void>;
export declare function rebuild(): Promise<void>;
export declare function runExport(): Promise<void>;
export declare function importShard(): Promise<void>;
export declare function apply(limits: { perMinute: number }): void;
export declare function report(error: unknown): void;
export declare function warmUp(instance: Instance<unknown>): void;
export declare function refresh(instance: Instance<unknown>): void;
export declare function drain(instance: Instance<unknown>): void;
export declare function show(node: CachedNode): void;
export declare function hide(node: CachedNode): void;
export declare function render(nodes: ReadonlyMap<string, CachedNode>): void;
