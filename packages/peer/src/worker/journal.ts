import type { MessagePort } from "node:worker_threads";
import { DirectoryDisk, type Disk, type Layout, MemoryDisk, type MemoryFiles, Store } from "@pocketzoo/storage";
import type { Write } from "@pocketzoo/zab";
import { encode } from "../logic/codec.ts";
import type { Directories, FromDisk, ToDisk } from "./contract.ts";
import { postBytes } from "./port-wire.ts";

const MEMORY_SEGMENT_BYTES = 1024 * 1024;

type Confirm = (count: number, tookMs: number) => void;

/** The peer's way to its store. */
export interface Journal {
  /** For recovery, which is over before `open`. */
  readonly disk: Disk;
  open(layout: Layout, confirm: Confirm): void;
  persist(writes: readonly Write[]): void;
  close(): void;
}

/** The store runs on the disk's own worker, so that a slow fsync holds up neither reads nor heartbeats. */
export function diskJournal({ dataDir, dataLogDir }: Directories, port: MessagePort): Journal {
  const post = (message: ToDisk): void => port.postMessage(message);
  return {
    disk: new DirectoryDisk(dataDir, dataLogDir),
    open(layout, confirm) {
      post(layout);
      port.on("message", ([count, tookMs]: FromDisk) => confirm(count, tookMs));
    },
    persist: (writes) => postBytes(port, encode(writes)),
    close: () => post(null),
  };
}

export function memoryJournal(files: MemoryFiles): Journal {
  const disk = new MemoryDisk(files);
  let store: Store;
  let confirmLater: Confirm;
  return {
    disk,
    open(layout, confirm) {
      store = new Store(disk, layout, MEMORY_SEGMENT_BYTES);
      confirmLater = (count, tookMs) => queueMicrotask(() => confirm(count, tookMs));
    },
    persist(writes) {
      store.write(writes);
      confirmLater(writes.length, 0);
    },
    close: () => store.close(),
  };
}
