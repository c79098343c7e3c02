import type { DiskFile } from "@pocketzoo/storage";

/** Counts the input that has been read. The two are equal only in the last call, when the job is done. */
export type OnProgress = (doneBytes: number, totalBytes: number) => void;

export interface DataOptions {
  dataDir: string;
  /** Where the log is. Default: `dataDir`. */
  dataLogDir?: string | undefined;
  onProgress?: OnProgress | undefined;
}

export class ProgressReporter {
  readonly #report: OnProgress | undefined;
  #doneBytes = 0;
  #totalBytes = 0;

  constructor(report: OnProgress | undefined) {
    this.#report = report;
  }

  expect(bytes: number): void {
    this.#totalBytes += bytes;
  }

  advance(bytes: number): void {
    this.#doneBytes += bytes;
    this.#report?.(Math.min(this.#doneBytes, this.#totalBytes - 1), this.#totalBytes);
  }

  finish(): void {
    this.#report?.(this.#totalBytes, this.#totalBytes);
  }

  /** The same file, whose reads count as progress. */
  track(file: DiskFile): DiskFile {
    const read = (offset: number, length: number): Buffer => {
      const bytes = file.read(offset, length);
      this.advance(bytes.length);
      return bytes;
    };
    return { ...file, read };
  }
}
