import {
  claimDataDir,
  DirectoryDisk,
  type DirectoryLock,
  findHolders,
  type Holder,
  refuseZooKeeperData,
  tryLockDirectory,
} from "@pocketzoo/storage";
import { fromFailure, toFailure } from "../../errors.ts";
import type { Directories } from "./messages.ts";

/** A replica's directory, before it runs. A lock must be held until the disk's worker has ended. */
export class DataDirectory {
  readonly path: string;
  readonly #disk: DirectoryDisk;

  constructor({ dataDir, dataLogDir }: Directories) {
    this.path = dataDir;
    this.#disk = new DirectoryDisk(dataDir, dataLogDir);
  }

  /** Creates and locks it, for a replica that does not share it. */
  async claim(): Promise<DirectoryLock> {
    try {
      refuseZooKeeperData(this.#disk);
      return await claimDataDir(this.#disk);
    } catch (error) {
      throw fromFailure(toFailure(error));
    }
  }

  create(): void {
    refuseZooKeeperData(this.#disk);
    this.#disk.makeDirectories();
  }

  holders(): Promise<Holder[]> {
    return findHolders(this.path);
  }

  /** Undefined if another has it, or is taking it. Those that come later can read the invitation. */
  tryLock(invitation: string): Promise<DirectoryLock | undefined> {
    return tryLockDirectory(this.path, invitation);
  }
}
