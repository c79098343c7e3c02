import { randomId } from "@pocketzoo/utilities";
import type { Census } from "../discovery/census.ts";
import { newDiskId } from "../environment.ts";
import type { Card } from "../links/cards.ts";
import type { Parts } from "../parts.ts";
import { REDIAL_TICKS_MAX } from "../settings.ts";
import { hasFailed, newEnsemble, type Obstacle, type Plan, planOf, rollDigestOf, rollOf } from "./founding.ts";

/** Beside the hold time, how long a recovery waits for every replica to answer and to agree. */
const RECOVERY_WAIT_MS = 5000;

interface Recovery {
  readonly ensembleId: string | undefined;
  readonly settlers: ((obstacle: Obstacle | undefined) => void)[];
  ms: number;
  /** There has been a plan since the call. */
  hasBegun?: boolean;
}

/**
 * A replica's part in a founding. Once a plan has held for a while, the founder with the best history runs a round: it
 * asks each of the others once more, and founds if all still agree and have left their old ensemble. A replica that is
 * asked in another's round gives up its own. Of two rounds that succeed, each would have begun after the other's answer.
 */
export class Founder {
  round: number | null = null;
  plan: Plan | Obstacle = { kind: "silence" };
  readonly #parts: Parts;
  #digest: string | null = null;
  /** For how long there has been a plan for the same replicas. */
  #heldMs = 0;
  /** For how long every listed address has answered, with no leader among them, and all lists alike. Undefined while that is not so. */
  #absentMs: number | undefined;
  #recovery: Recovery | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Of its roll. It is withheld while this replica knows of data elsewhere, which the others may not. */
  get digest(): string | null {
    return ["serving", "mixedData", "unlistedMember", "silence"].includes(this.plan.kind) ? null : this.#digest;
  }

  /** Whether it agrees to another's round. */
  get confirms(): boolean {
    return this.plan.kind === "found" && this.round === null && this.#parts.zab.isRecordDurable;
  }

  get isRecovering(): boolean {
    const recoverAfterMs = this.#parts.settings.discovery?.recoverAfterMs ?? Number.POSITIVE_INFINITY;
    return this.#recovery !== undefined || (this.#absentMs ?? -1) >= recoverAfterMs;
  }

  /** Calls `settle` once this replica is bound to a new ensemble, or with the reason that it will not be. */
  recover(settle: (obstacle: Obstacle | undefined) => void): void {
    this.#recovery ??= { ensembleId: this.#parts.zab.record.ensemble?.id, settlers: [], ms: 0 };
    this.#recovery.settlers.push(settle);
  }

  asked({ round, incarnation }: Card): void {
    if (round !== null && incarnation !== this.#parts.links.incarnation) this.#startOver();
  }

  tick(elapsedMs: number): void {
    if (this.plan.kind === "found") this.#heldMs += elapsedMs;
    if (this.#absentMs !== undefined) this.#absentMs += elapsedMs;
    if (this.#recovery) this.#recovery.ms += elapsedMs;
  }

  step(census: Census): void {
    const { zab, settings } = this.#parts;
    const roll = zab.leader === undefined ? rollOf(census, settings.members) : undefined;
    const digest = roll ? rollDigestOf(roll) : null;
    this.plan = planOf(census, roll);
    const isLeaderless = roll && settings.discovery && !["serving", "election", "otherList"].includes(this.plan.kind);
    this.#absentMs = isLeaderless ? (this.#absentMs ?? 0) : undefined;
    if (digest !== this.#digest || this.plan.kind !== "found") this.#startOver();
    this.#digest = digest;
    const { ensemble } = zab.record;
    if (roll && ensemble && zab.isEmpty && hasFailed(ensemble, census)) zab.withdraw();
    else if (this.plan.kind === "found") this.#carryOut(this.plan, census.own);
    this.#settleRecovery();
  }

  #startOver(): void {
    this.#heldMs = 0;
    this.round = null;
  }

  #carryOut(plan: Plan, own: Card): void {
    const { zab, environment, settings } = this.#parts;
    const [best, ...others] = plan.founders;
    if (best !== own) this.round = null;
    else if (this.#heldMs >= this.#holdMs(plan, own)) this.round ??= randomId(environment);
    if ((best === own ? this.round : best.round) === null || !plan.founders.includes(own)) return;
    if (!hasLeft(own)) {
      zab.doubt("a new ensemble is founded from its data");
      return;
    }
    const isConfirmed = (card: Card): boolean => card.yourRound === this.round && hasLeft(card);
    if (best !== own || !zab.isRecordDurable || !others.every(isConfirmed)) return;
    zab.bind(
      newEnsemble(plan, {
        id: newDiskId(environment),
        former: zab.record.ensemble,
        membership: zab.membership ?? { members: settings.members },
        absentMs: this.#absentMs ?? 0,
      }),
    );
    this.#startOver();
    const data = own.ensembleId === null ? "restored data" : plan.isRecovery ? "the survivors' data" : "copied data";
    const from = own.lastZxid > 0n ? ` from ${data}` : "";
    environment.log(own.ensembleId ? "warn" : "info", `Founding an ensemble of ${plan.founders.length}${from}`);
  }

  /** A sole voter, and old data, may belong to an ensemble that has grown since. Its members need time to dial. */
  #holdMs({ founders }: Plan, own: Card): number {
    const { discovery, tickMs } = this.#parts.settings;
    const mayBeSought = own.profile.address !== "" && (own.ensembleId !== null || founders.length === 1);
    return Math.max(discovery?.foundingHoldMs ?? 0, mayBeSought ? 2 * REDIAL_TICKS_MAX * tickMs : 0);
  }

  #settleRecovery(): void {
    const { zab, settings } = this.#parts;
    const [recovery, { plan }] = [this.#recovery, this];
    if (!recovery) return;
    const { ensemble } = zab.record;
    recovery.hasBegun ||= plan.kind === "found";
    const isDone =
      (ensemble !== null && ensemble.id !== recovery.ensembleId && ensemble.originZxid > 0n) ||
      (recovery.hasBegun && plan.kind === "serving" && plan.card.isDeliberate);
    const waitMs = (recovery.hasBegun ? 2 : 1) * (RECOVERY_WAIT_MS + (settings.discovery?.foundingHoldMs ?? 0));
    if (!isDone && plan.kind !== "serving" && recovery.ms <= waitMs) return;
    this.#recovery = undefined;
    for (const settle of recovery.settlers)
      settle(isDone ? undefined : plan.kind === "found" ? { kind: "silence" } : plan);
  }
}

/** It can no longer vote in the ensemble whose data it holds, so its card is final. */
function hasLeft({ ensembleId, doubt }: Card): boolean {
  return ensembleId === null || doubt !== null;
}
