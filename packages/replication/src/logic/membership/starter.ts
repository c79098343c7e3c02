import { type EnsembleRecord, NO_ID } from "@pocketzoo/zab";
import { type Census, kinOf } from "../discovery/census.ts";
import type { Parts } from "../parts.ts";
import { isAutomatic } from "./addresses.ts";
import { idIn, idOf, invitationOf, successorOf, twinOf, type Wait, waitOf } from "./start.ts";

/** A leader that is asked by a stranger lists again at once. This is ample for it to find the stranger there. */
const LISTING_BACK_MS = 2000;

/** Acts on what a replica without a leader has heard: about its own disk, its ensemble, its id, and whether to vote. */
export class Starter {
  wait: Wait | undefined = { kind: "asking" };
  twinDiskId: string | null = null;
  hasServed = false;
  readonly #parts: Parts;
  #hasLooked = false;
  /** For how long another ensemble has been seen to serve. Undefined while none is. */
  #rivalMs: number | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Restored data founds an ensemble or is invited to one. It never just follows. */
  get mayTakePart(): boolean {
    const { id, record, position } = this.#parts.zab;
    return !this.wait && id !== NO_ID && (record.ensemble !== null || position.lastZxid === 0n);
  }

  served(): void {
    this.hasServed = true;
    this.#hasLooked = true;
    this.twinDiskId = null;
  }

  tick(elapsedMs: number): void {
    if (this.#rivalMs !== undefined) this.#rivalMs += elapsedMs;
  }

  /** Returns whether the disk's standing has changed, which outdates the census. */
  step(census: Census): boolean {
    const { zab, links, settings } = this.#parts;
    if (this.#findsCopy(census)) return true;
    if (zab.leader !== undefined) return false;
    const invitation = invitationOf(census);
    if (invitation) return this.#join(invitation);
    // A voter that an uncommitted entry removes may be the only one that can commit it, and needs its id for that.
    const isOutgoing = census.own.isEligible && idIn(zab.membership, census.own) === null;
    const id = idOf(census, isOutgoing ? (zab.delivered.membership ?? undefined) : zab.membership) ?? NO_ID;
    if (id !== zab.id) {
      links.close();
      zab.setId(id);
    }
    const { own, listed, hasAskedAll } = census;
    const seesRival = listed.some(({ isServing, ensembleId }) => isServing && ensembleId !== own.ensembleId);
    this.#rivalMs = seesRival ? (this.#rivalMs ?? 0) : undefined;
    this.#hasLooked ||= hasAskedAll;
    const { membership } = zab;
    this.wait = waitOf(census, {
      ensemble: zab.record.ensemble,
      hasLooked: this.#hasLooked,
      ranAlone: settings.discovery !== null && membership?.members.length === 1 && !isAutomatic(membership),
      isNewToOthers: (this.#rivalMs ?? 0) < LISTING_BACK_MS,
    });
    return false;
  }

  #findsCopy(census: Census): boolean {
    const { zab } = this.#parts;
    const { own } = census;
    const twin = twinOf(census);
    if (twin) {
      if (!twin.hasServed) this.twinDiskId = own.diskId;
      zab.doubt(`the replica at ${twin.profile.address} runs on the same disk`);
      return true;
    }
    const successor = successorOf(census);
    if (successor) {
      zab.doubt(`it was rolled back, and the replica at ${successor.profile.address} has gone on without it`, true);
      return true;
    }
    return (
      !own.hasServed &&
      kinOf(census).some(({ sightings, profile }) => zab.checkSightings(sightings, `the replica at ${profile.address}`))
    );
  }

  #join(ensemble: EnsembleRecord): true {
    const { zab } = this.#parts;
    if (zab.record.ensemble && !zab.record.doubt) zab.doubt("a new ensemble was founded from its data");
    zab.bind(ensemble);
    return true;
  }
}
