import { isDeepStrictEqual } from "node:util";
import { type EnsembleRecord, type Member, type Membership, type PeerId, votersOf } from "@pocketzoo/zab";
import type { Profile, Roster } from "../links/cards.ts";
import type { Parts } from "../parts.ts";
import type { DiscoverySettings } from "../settings.ts";
import { isAutomatic, withConfigured, withProfile } from "./addresses.ts";
import type { Durations } from "./durations.ts";
import { isReleased, type LeaderView, type MemberHealth, nextMembership } from "./votes.ts";

/** What is left of a hold is committed this often, so that a change of leader repeats no more of it. */
const HOLD_STEP_MS = 5000;

interface Tracked {
  profile: Profile | undefined;
  isLive: boolean;
  sinceMs: number;
  intentMs: number;
}

/**
 * For one term of leadership: watches the members, and proposes each change of membership that is due. With a list of
 * peers those are only changes of address.
 */
export class Autopilot {
  readonly #parts: Parts;
  readonly #durations: Durations;
  readonly #tracked = new Map<PeerId, Tracked>();
  #roster: Pick<Roster, "live" | "released"> | undefined;
  #heldMs = 0;

  constructor(parts: Parts, durations: Durations) {
    this.#parts = parts;
    this.#durations = durations;
    this.#warnOfOtherVoters();
  }

  introduce(peer: PeerId, profile: Profile): void {
    this.#track(peer).profile = profile;
    // The peer may be new, or have a new link.
    this.#roster = undefined;
  }

  /** What it said holds only for as long as that link. */
  forget(peer: PeerId): void {
    const tracked = this.#tracked.get(peer);
    if (tracked) tracked.profile = undefined;
  }

  tick(elapsedMs: number): void {
    this.#heldMs += elapsedMs;
    for (const tracked of this.#tracked.values()) {
      tracked.sinceMs += elapsedMs;
      tracked.intentMs = tracked.profile && tracked.profile.intent !== "stay" ? tracked.intentMs + elapsedMs : 0;
    }
  }

  /** Proposes the next change, if one is due. Returns the roster, if it is news. Call it only while leading. */
  steer(newcomers: readonly Profile[]): Roster | undefined {
    const { zab, settings } = this.#parts;
    const membership = zab.membership as Membership;
    this.#observe(membership);
    if (!zab.canProposeMembership) return undefined;
    let next = this.#withAddresses(this.#withHold(membership));
    const view = settings.discovery && isAutomatic(next) ? this.#view(next, newcomers, settings.discovery) : undefined;
    if (view) {
      this.#dropForgotten(membership);
      next = nextMembership(next, view);
    }
    if (next !== membership) zab.proposeMembership(next);
    // Those that are stopping are released only once their changes have been applied, so that they hear of that first.
    const isSettled = next === membership && zab.delivered.membership === membership;
    return settings.discovery && isSettled ? this.#rosterIfNews(membership, view) : undefined;
  }

  #withHold(membership: Membership): Membership {
    const { holdMs } = membership;
    if (!holdMs || this.#heldMs < Math.min(holdMs, HOLD_STEP_MS)) return membership;
    const next = { ...membership, holdMs: Math.max(0, Math.ceil(holdMs - this.#heldMs)) };
    this.#heldMs = 0;
    return next;
  }

  #warnOfOtherVoters(): void {
    const { zab, settings, environment } = this.#parts;
    const idsOf = (members: readonly Member[]): string =>
      `${votersOf(members)
        .map(({ id }) => id)
        .sort()}`;
    const [stored, configured] = [idsOf(zab.membership?.members ?? []), idsOf(settings.members)];
    if (settings.discovery || stored === configured) return;
    environment.log(
      "warn",
      `The ensemble's voters are ${stored}, not ${configured} as configured here. Only a reconfiguration changes them.`,
    );
  }

  #observe({ members }: Membership): void {
    const { zab, links } = this.#parts;
    const live = zab.livePeers();
    for (const { id } of members) this.#track(id);
    for (const [id, tracked] of this.#tracked) {
      const isLive = live.has(id) && tracked.profile !== undefined;
      if (isLive !== tracked.isLive) Object.assign(tracked, { isLive, sinceMs: 0 });
      if (!links.has(id) && id !== zab.id && !members.some((member) => member.id === id)) this.#tracked.delete(id);
    }
  }

  /** One may have linked during the election. Only a replica without a link is probed, and so admitted again. */
  #dropForgotten({ members }: Membership): void {
    for (const [id, { profile }] of this.#tracked) {
      const isForgotten = profile?.intent === "stay" && !members.some((member) => member.id === id);
      if (isForgotten) this.#parts.links.drop(id, "it is no longer a member");
    }
  }

  #withAddresses(membership: Membership): Membership {
    const { zab, settings } = this.#parts;
    const { founders } = zab.record.ensemble as EnsembleRecord;
    let next = membership;
    for (const member of membership.members) {
      const { isLive, profile } = this.#track(member.id);
      if (!isLive || !profile) continue;
      next = withProfile(next, member, profile);
      if (profile.diskId === null)
        next = withConfigured(
          next,
          founders,
          member,
          settings.members.find(({ id }) => id === member.id),
          profile,
        );
    }
    return next;
  }

  #view({ members, seats }: Membership, listed: readonly Profile[], discovery: DiscoverySettings): LeaderView {
    const { zab, links, settings } = this.#parts;
    const disks = new Set([...members, ...seats, ...links.hellos()].map(({ diskId }) => diskId));
    const healthOf = (id: PeerId): MemberHealth => {
      const { isLive = false, sinceMs = 0, intentMs = 0, profile } = this.#tracked.get(id) ?? {};
      const isLinked = links.has(id) || id === zab.id;
      return {
        isLive,
        isLinked,
        sinceMs,
        absentMs: this.#durations.absentMs(id),
        intentMs,
        intent: profile?.intent ?? "stay",
        voters: profile?.voters ?? null,
      };
    };
    const newcomers = listed.filter(({ diskId }) => !disks.has(diskId));
    return {
      leader: zab.id,
      healthOf,
      newcomers,
      replaceAfterMs: discovery.replaceAfterMs,
      forgetAfterMs: discovery.forgetAfterMs,
      stableMs: settings.zab.failureTicks * settings.tickMs,
    };
  }

  #rosterIfNews(membership: Membership, view: LeaderView | undefined): Roster | undefined {
    const introduced = [...this.#tracked].flatMap(([id, { profile, isLive }]) =>
      profile ? [{ ...profile, id, isLive }] : [],
    );
    const roster = {
      live: introduced.filter(({ isLive }) => isLive).map(({ id }) => id),
      released: introduced
        .filter(({ id, intent }) => intent !== "stay" && (!view || isReleased(membership, id, view)))
        .map(({ id }) => id),
    };
    if (isDeepStrictEqual(roster, this.#roster)) return undefined;
    this.#roster = roster;
    const { servedMs, absences } = this.#durations;
    return { type: "roster", ...roster, servedMs, absences };
  }

  #track(peer: PeerId): Tracked {
    const tracked = this.#tracked.get(peer) ?? { profile: undefined, isLive: false, sinceMs: 0, intentMs: 0 };
    this.#tracked.set(peer, tracked);
    return tracked;
  }
}
