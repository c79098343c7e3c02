declare module "node-zookeeper-client" {
  import type { EventEmitter } from "node:events";

  type Callback<Result> = (error: Error | null, result: Result) => void;

  interface Client extends EventEmitter {
    connect(): void;
    close(): void;
    setData(path: string, data: Buffer, callback: Callback<unknown>): void;
    getData(path: string, callback: Callback<Buffer>): void;
  }

  export function createClient(address: string, options: { sessionTimeout: number }): Client;
}
