import { isDeepStrictEqual } from "node:util";
import { formatAddress, isLoopback, parseAddress } from "@pocketzoo/utilities";
import { type Member, type Membership, NO_ID, type PeerId, votersOf } from "@pocketzoo/zab";
import { type Census, isBlank, othersOf } from "../discovery/census.ts";
import { type Reach, Survey } from "../discovery/survey.ts";
import {
  type Card,
  type Intent,
  type MembershipMessage,
  type Profile,
  type Roster,
  UNADDRESSED,
} from "../links/cards.ts";
import type { Hello } from "../links/hello.ts";
import type { Parts } from "../parts.ts";
import { type PeerStatus, statusOf } from "../reporting/status.ts";
import { isAutomatic, memberOf } from "./addresses.ts";
import { Autopilot } from "./autopilot.ts";
import { Durations } from "./durations.ts";
import { admissionProblem, describeObstacle, explain } from "./explanation.ts";
import { Founder } from "./founder.ts";
import { Meeting } from "./meeting.ts";
import { idIn, isFoundedFrom } from "./start.ts";
import { Starter } from "./starter.ts";

/** While nothing changes, a replica that follows has only to ask discovery and to dial again, and neither is urgent. */
const SETTLED_STEP_MS = 500;
/** How long a replica that is stopping waits for an election. */
const LEADER_WAIT_MS = 1500;

/**
 * A replica's part in membership. Without a leader it starts, or founds an ensemble. With one it tells the leader of
 * itself. As the leader it steers the votes, and meets other ensembles.
 */
export class MembershipEngine {
  readonly survey: Survey;
  readonly #parts: Parts;
  readonly #starter: Starter;
  readonly #founder: Founder;
  readonly #durations: Durations;
  /** Exists from the moment that followers may serve under this replica. */
  #term: { readonly attempt: number; readonly autopilot: Autopilot; readonly meeting: Meeting } | undefined;
  #census: Census | undefined;
  #intent: Intent = "stay";
  #onReleased: ((isHandedOver: boolean) => void) | undefined;
  /** The leader's latest. */
  #roster: Roster | undefined;
  #introduced: { readonly attempt: number; readonly profile: Profile } | undefined;
  #lookingMs = Number.POSITIVE_INFINITY;
  #skippedMs = 0;
  #hasNews = true;
  /** What ZAB's state was at the last step, and what the others were last told to fetch. */
  #seen: readonly unknown[] = [];
  #headline: readonly unknown[] = [];
  #revision = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#starter = new Starter(parts);
    this.#founder = new Founder(parts);
    this.#durations = new Durations(parts.environment);
    this.survey = new Survey(parts, {
      cardFor: (other) => this.#cardFor(other),
      asked: (ask) => {
        if (this.survey.hears(ask)) this.#founder.asked(ask);
        this.#term?.meeting.hear(ask);
      },
      changed: () => {
        this.#hasNews = true;
      },
    });
  }

  get mayTakePart(): boolean {
    return this.#starter.mayTakePart;
  }

  /** Calls `done` once this replica's vote has been handed over, or cannot be. Without a leader that may never be. */
  handOver(intent: Intent, done: (isHandedOver: boolean) => void): void {
    this.#intent = intent;
    this.#onReleased = done;
    this.#hasNews = true;
  }

  /** Calls `done` once a new ensemble is founded from the data that is left, or with the reason that none is. */
  recover(done: (refusal: string | undefined) => void): void {
    this.#founder.recover((obstacle) => done(obstacle && describeObstacle(obstacle, this.#card(), this.survey, true)));
    this.#hasNews = true;
  }

  /** With discovery ids are reused, so a link needs the disk that is known for its id. */
  refusal({ from, diskId }: Hello): string | undefined {
    const { zab, settings } = this.#parts;
    const { members = [], seats = [] } = zab.membership ?? {};
    const claims = [...members, ...seats, ...(zab.role === "looking" ? this.#known() : [])];
    const isKnown = claims.some(
      (claim) => claim.id === from && (claim.diskId === undefined || claim.diskId === diskId),
    );
    return isKnown || !settings.discovery ? undefined : `another disk is known for peer ${from}`;
  }

  receive(from: PeerId, message: MembershipMessage): void {
    if (message.type === "introduction" && this.#term) {
      this.#term.autopilot.introduce(from, message.profile);
      this.#durations.merge({ servedMs: message.servedMs, absences: [] });
    } else if (message.type === "roster" && from === this.#parts.zab.leader) {
      this.#roster = message;
      this.#durations.merge(message);
    }
    this.#hasNews = true;
  }

  linkDown(peer: PeerId): void {
    this.#term?.autopilot.forget(peer);
  }

  tick(tickMs: number): void {
    const { zab, links } = this.#parts;
    links.tick();
    this.#skippedMs += tickMs;
    const isSettled = this.#reach === "none" && this.#lookingMs === 0 && zab.role !== "looking";
    if (isSettled && this.#intent === "stay" && this.#skippedMs < SETTLED_STEP_MS) return;
    const elapsedMs = this.#skippedMs;
    this.#skippedMs = 0;
    if (zab.role === "looking") this.#lookingMs += elapsedMs;
    else this.#served(elapsedMs);
    this.survey.tick(elapsedMs, this.#reach);
    for (const each of [this.#starter, this.#founder, this.#term?.autopilot, this.#term?.meeting])
      each?.tick(elapsedMs);
    this.#hasNews = true;
  }

  /** Acts on what has changed, if anything has. Returns whether ZAB then has work for another turn. */
  endTurn(): boolean {
    if (!this.#hasNews && !this.#hasZabChanged()) return false;
    const { zab, links } = this.#parts;
    this.#seen = [zab.attempt, zab.role, zab.membership, zab.delivered.membership, zab.record, zab.isRecordDurable];
    this.#hasNews = false;
    const mayTakePart = this.mayTakePart;
    this.#followTerm();
    if (zab.role !== "looking") this.#served(0);

    const census = this.survey.take(() => this.#card());
    this.#census = census;
    if (!this.#starter.step(census)) this.#founder.step(census);
    if (zab.role === "leading") this.#term?.meeting.step(census);
    if (zab.role !== "looking") this.#introduce();
    if (zab.role === "leading") this.#steer(census);
    this.#keepLinks();
    this.survey.ask(this.#reach, this.#revise());
    links.flush();
    this.#release();
    return this.#hasZabChanged() || mayTakePart !== this.mayTakePart;
  }

  status(): PeerStatus {
    const { zab, links, settings } = this.#parts;
    const isObserving = (id: PeerId): boolean => this.#roster?.live.includes(id) === true && !this.#wantsLink(id);
    const status = statusOf(zab, links, settings, isObserving);
    const state = { own: this.#card(), wait: this.#starter.wait, plan: this.#founder.plan, census: this.#census };
    return { ...status, problem: explain(status, zab, this.survey, state) };
  }

  /** It runs after every turn, so it builds nothing. */
  #hasZabChanged(): boolean {
    const { zab } = this.#parts;
    const seen = this.#seen;
    return (
      seen[0] !== zab.attempt ||
      seen[1] !== zab.role ||
      seen[2] !== zab.membership ||
      seen[3] !== zab.delivered.membership ||
      seen[4] !== zab.record ||
      seen[5] !== zab.isRecordDurable
    );
  }

  get #isSearching(): boolean {
    const { tickMs, zab } = this.#parts.settings;
    return this.#lookingMs >= (tickMs * zab.failureTicks) / 2;
  }

  get #reach(): Reach {
    if (this.#isSearching || this.survey.seeksItself) return "all";
    return this.#parts.zab.role === "leading" ? "strangers" : "none";
  }

  #served(elapsedMs: number): void {
    const { members } = this.#parts.zab.membership as Membership;
    const absent = members.filter(({ id, role }) => role === "observer" && this.#roster?.live.includes(id) === false);
    this.#lookingMs = 0;
    this.#starter.served();
    this.#durations.served(
      elapsedMs,
      absent.map(({ id }) => id),
    );
  }

  #followTerm(): void {
    const parts = this.#parts;
    const { establishedEpoch, attempt } = parts.zab;
    if (establishedEpoch === undefined) this.#term = undefined;
    else if (this.#term?.attempt !== attempt) {
      const meeting = new Meeting(parts, (card) => this.survey.lists(card));
      this.#term = { attempt, meeting, autopilot: new Autopilot(parts, this.#durations) };
    }
  }

  #introduce(): void {
    const { zab, links } = this.#parts;
    const introduced = { attempt: zab.attempt, profile: this.#profile() };
    if (isDeepStrictEqual(introduced, this.#introduced)) return;
    this.#introduced = introduced;
    const message = { type: "introduction", profile: introduced.profile, servedMs: this.#durations.servedMs } as const;
    if (zab.role === "leading") this.#term?.autopilot.introduce(zab.id, message.profile);
    else links.send(zab.leader as PeerId, message);
  }

  /** Only a listed replica is admitted. */
  #steer({ own, listed }: Census): void {
    const isNewcomer = (card: Card): boolean =>
      (isBlank(card) || card.ensembleId === own.ensembleId) &&
      !card.isServing &&
      card.profile.intent === "stay" &&
      card.profile.address !== "" &&
      card.profile.diskId !== null;
    const roster = this.#term?.autopilot.steer(listed.filter(isNewcomer).map(({ profile }) => profile));
    if (!roster) return;
    this.#roster = roster;
    this.#parts.links.sendToAll(roster);
  }

  #release(): void {
    const { role, id, membership, delivered } = this.#parts.zab;
    if (this.#intent === "stay") return;
    // A seat whose disk has gone counts against the quorum, so a voter that leaves waits for as long as it may.
    const hasSeat = (each: Membership | null | undefined): boolean =>
      each?.seats.some((seat) => seat.id === id) ?? true;
    const takesSeat = this.#intent === "leave" && id !== NO_ID && [membership, delivered.membership].some(hasSeat);
    const isMember = membership?.members.some((member) => member.id === id);
    const isWithoutLeader = !takesSeat && (!isMember || this.#lookingMs > LEADER_WAIT_MS);
    if (membership && !isAutomatic(membership)) this.#onReleased?.(false);
    else if (role === "looking" ? isWithoutLeader : this.#roster?.released.includes(id)) this.#onReleased?.(true);
  }

  /** The members that it knows of, beside the stored ones. */
  #known(): Member[] {
    const census = this.#census;
    if (!this.#parts.settings.discovery || !census) return this.survey.pinned;
    const ensembleId = this.#parts.zab.record.ensemble?.id;
    return othersOf(census)
      .filter((card) => card.id !== NO_ID && card.profile.address !== "" && !card.isYielding)
      .filter((card) => (ensembleId ? isBlank(card) || card.ensembleId === ensembleId : card.yourId !== null))
      .map(({ id, profile }) => memberOf(id, "observer", profile));
  }

  /** Observers that use discovery link only with voters, unless they have been without a leader for a while. */
  #wantsLink(peer: PeerId): boolean {
    const { id, membership } = this.#parts.zab;
    if (id === NO_ID) return false;
    const isVoter = membership?.seats.some((seat) => seat.id === id || seat.id === peer);
    if (!this.#parts.settings.discovery || isVoter || (membership && !isAutomatic(membership))) return true;
    if (membership && !this.#isSearching) return false;
    const leaders = this.#census?.listed.filter(({ isLeading }) => isLeading) ?? [];
    return leaders.length !== 1 || leaders[0]?.id === peer;
  }

  #keepLinks(): void {
    const { zab, links } = this.#parts;
    const { members = [], goal } = zab.membership ?? {};
    links.connect([...this.#known(), ...members, ...(goal ?? [])], (peer) => this.#wantsLink(peer));
    if (zab.role !== "observing") return;
    for (const [peer, { state }] of zab.notices()) {
      if (state === "following" && !this.#wantsLink(peer)) links.drop(peer, "observers do not link with each other");
    }
  }

  /** Returns whether the others should fetch this replica's card at once. */
  #revise(): boolean {
    const { id, role, record, membership } = this.#parts.zab;
    const { digest, round, isRecovering, confirms } = this.#founder;
    const standing = [id, role, record.diskId, record.ensemble?.id, role === "leading" && membership, this.#intent];
    const headline = [...standing, digest, round, isRecovering, confirms];
    if (headline.every((each, at) => each === this.#headline[at])) return false;
    this.#headline = headline;
    this.#revision++;
    return true;
  }

  #profile(): Profile {
    const { zab, settings } = this.#parts;
    const { address } = this.survey;
    const { clients, zone = null, voters = null } = settings.discovery ?? {};
    const ownHost = clients && parseAddress(address)?.host;
    const host = clients?.host ?? ownHost;
    // Clients elsewhere would take a loopback address for their own machine.
    const isReachable = clients && host && ownHost && isLoopback(host) === isLoopback(ownHost);
    const pinned = settings.members.find(({ id }) => id === zab.id);
    const clientAddress = isReachable ? formatAddress({ host, port: clients.port }) : (pinned?.clientAddress ?? null);
    return { diskId: pinned ? null : zab.record.diskId, address, clientAddress, zone, voters, intent: this.#intent };
  }

  #cardFor(other: Card | undefined): Card {
    const card = this.#card();
    if (!other) return card;
    const { membership, record } = this.#parts.zab;
    const { ensemble } = record;
    const isInvited = ensemble !== null && isFoundedFrom(ensemble, other);
    return {
      ...card,
      yourId: isBlank(other) || other.ensembleId === card.ensembleId ? idIn(membership, other) : null,
      yourRound: this.#founder.confirms && this.survey.hears(other) ? other.round : null,
      yourEpoch: other.currentEpoch,
      stance: this.#term?.meeting.stanceTo(other) ?? (this.survey.lists(other) ? "lists" : "none"),
      invitation: isInvited ? ensemble : null,
    };
  }

  #card(): Card {
    const { zab, links, environment, settings } = this.#parts;
    const { record, membership, role } = zab;
    const { ensemble } = record;
    const { currentEpoch, lastZxid } = zab.position;
    return {
      type: "card",
      incarnation: links.incarnation,
      revision: this.#revision,
      profile: this.#profile(),
      aliases: this.survey.aliases,
      wallMs: environment.wallMs(),
      leaseMsMax: settings.leaseMsMax,
      id: zab.id,
      diskId: record.diskId,
      formerDiskIds: record.formerDiskIds,
      doubt: record.doubt ?? null,
      twinDiskId: this.#starter.twinDiskId,
      ensembleId: ensemble?.id ?? null,
      sourceIds: ensemble?.sources?.map(({ id }) => id) ?? [],
      seedId: record.seedId ?? null,
      acceptedEpoch: record.acceptedEpoch,
      currentEpoch,
      lastZxid,
      committed: zab.committed,
      sightings: zab.sightings,
      voting: membership ? votingOf(membership) : null,
      isEmpty: zab.isEmpty,
      isEligible: zab.isEligible,
      isDeliberate: ensemble !== null && (ensemble.isDeliberate ?? ensemble.originZxid > 0n),
      hasServed: this.#starter.hasServed,
      isServing: role !== "looking",
      isLeading: role === "leading",
      isYielding: role !== "looking" && zab.delivered.membership?.isYielding === true,
      servedMs: this.#durations.servedMs,
      problem: role === "looking" ? null : admissionProblem(membership as Membership),
      listed: this.#founder.digest,
      round: this.#founder.round,
      isRecovering: this.#founder.isRecovering,
      ...UNADDRESSED,
    };
  }
}

function votingOf({ members, seats, isUnanimous, voters }: Membership): Card["voting"] {
  return { members: votersOf(members), seats, isUnanimous, voters };
}
