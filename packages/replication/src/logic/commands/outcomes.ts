import { inspect } from "node:util";
import { Queue } from "@pocketzoo/utilities";
import { formatZxid, type Zxid } from "@pocketzoo/zab";
import { PeerFailedError } from "../../errors.ts";
import { digestsAgree, REFUSED } from "./encoding/digest.ts";
import type { OutcomeRecord } from "./encoding/formats.ts";
import { readSeries } from "./encoding/series.ts";

/** A leader of format version 2 records nothing. Past this, the oldest outcomes go unchecked. */
const UNRECORDED_BYTES_MAX = 16 * 1024 * 1024;
const DIGEST_BYTES = 8;
const ENTRY_OVERHEAD_BYTES = 256;
const RECORDED_DIGESTS_MAX = 100_000;
const SHOWN_LENGTH_MAX = 200;

interface Applied {
  readonly zxid: Zxid;
  readonly digests: number[];
  /** The commands, to name one. A snapshot does not keep them. */
  readonly series: Uint8Array[];
  bytes: number;
}

/**
 * What `apply` gave here, until the log says what it must be. A leader records its outcomes in a later batch, and every
 * replica compares its own with those.
 *
 * Invariant: an entry leaves with its first record, so no later leader records it again, and the first record stands.
 */
export class OutcomeChecker {
  readonly #unrecorded = new Queue<Applied>();
  #last: Applied | undefined;
  #bytes = 0;

  constructor(unrecorded: readonly OutcomeRecord[]) {
    for (const [zxid, digests] of unrecorded) this.add(zxid, new Uint8Array(), digests);
  }

  /** One digest for each command of the series, which is the next in the entry at `zxid`. */
  add(zxid: Zxid, series: Uint8Array, digests: readonly number[]): void {
    if (digests.length === 0) return;
    if (this.#last?.zxid !== zxid) {
      this.#last = { zxid, digests: [], series: [], bytes: 0 };
      this.#unrecorded.push(this.#last);
    }
    const bytes = ENTRY_OVERHEAD_BYTES + series.length + digests.length * DIGEST_BYTES;
    for (const digest of digests) this.#last.digests.push(digest);
    this.#last.series.push(series);
    this.#last.bytes += bytes;
    this.#bytes += bytes;
  }

  /** For a batch of a leader that records nothing. Any other leader's window of proposals bounds what waits here. */
  trim(): void {
    while (this.#bytes > UNRECORDED_BYTES_MAX) this.#shift();
  }

  /** Throws if this replica had another outcome. */
  check([zxid, recorded]: OutcomeRecord): void {
    while ((this.#unrecorded.peek()?.zxid ?? zxid + 1n) <= zxid) {
      const applied = this.#shift();
      if (applied.zxid < zxid) continue;
      const at = applied.digests.findIndex((own, index) => !digestsAgree(own, recorded[index] as number));
      if (at >= 0) throw divergence(applied, at, recorded[at] as number);
    }
  }

  /** The oldest entry that awaits its record. */
  get oldestZxid(): Zxid | undefined {
    return this.#unrecorded.peek()?.zxid;
  }

  hasAfter(zxid: Zxid): boolean {
    return this.#unrecorded.length > 0 && (this.#last as Applied).zxid > zxid;
  }

  /** As many of those after `zxid` as one batch takes. */
  recordsAfter(zxid: Zxid): OutcomeRecord[] {
    const records: OutcomeRecord[] = [];
    let count = 0;
    for (const record of this.records()) {
      if (count >= RECORDED_DIGESTS_MAX) break;
      if (record[0] <= zxid) continue;
      records.push(record);
      count += record[1].length;
    }
    return records;
  }

  records(): OutcomeRecord[] {
    return this.#unrecorded.toArray().map(({ zxid, digests }) => [zxid, digests]);
  }

  #shift(): Applied {
    const applied = this.#unrecorded.shift() as Applied;
    this.#bytes -= applied.bytes;
    return applied;
  }
}

function divergence({ zxid, digests, series }: Applied, at: number, recorded: number): PeerFailedError {
  const commands = series.flatMap(readSeries);
  const shown = inspect(commands[at], { breakLength: Number.POSITIVE_INFINITY, compact: true });
  const command = `command ${at + 1} of entry ${formatZxid(zxid)}${at in commands ? `, ${shown.slice(0, SHOWN_LENGTH_MAX)}` : ""}`;
  const difference =
    digests[at] === REFUSED
      ? "refused what was first accepted"
      : recorded === REFUSED
        ? "accepted what was first refused"
        : "gave another result than the first";
  const afterChange =
    at in commands
      ? "start the earlier code again"
      : "start the earlier code on an empty dataDir, since this one's snapshot holds that outcome";
  return new PeerFailedError(
    `apply ${difference}: ${command}. The replica stopped, and its data is intact. ` +
      `If apply has changed, ${afterChange}, and put the change under a new machine.version. ` +
      "If it depends on chance, time or the host, fix that, stop every replica, run " +
      '"pocketzoo recover DATA_DIR --force --forget-outcomes" for the last leader, and start the others on empty directories.',
  );
}
