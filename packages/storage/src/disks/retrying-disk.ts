import { DirectoryDisk } from "./directory-disk.ts";
import type { DiskFile } from "./disk.ts";
import { pause } from "./pause.ts";

/**
 * Blocks its thread while the process has no file descriptor to spare. A call that could not open its file has changed
 * nothing, so it is safe to repeat. A failed fsync is never repeated, since it can falsely succeed.
 */
export class RetryingDisk extends DirectoryDisk {
  override list(): string[] {
    return withDescriptor(() => super.list());
  }

  override create(name: string): DiskFile {
    return withDescriptor(() => super.create(name));
  }

  override open(name: string): DiskFile {
    return withDescriptor(() => super.open(name));
  }

  override syncNames(): void {
    withDescriptor(() => super.syncNames());
  }
}

function withDescriptor<Result>(call: () => Result): Result {
  for (;;) {
    try {
      return call();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "EMFILE" && code !== "ENFILE") throw error;
      pause();
    }
  }
}
