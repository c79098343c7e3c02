import { isLoopback, parseAddress } from "@pocketzoo/utilities";
import { comparePositions, type Member, NO_ID } from "@pocketzoo/zab";
import type { Card } from "../links/cards.ts";
import type { Link } from "../links/link.ts";
import { OPENING_MS_MAX } from "../links/links.ts";
import type { Parts } from "../parts.ts";
import { MEMBERS_MAX } from "../settings.ts";
import { type Census, hasVoter, isPinned } from "./census.ts";
import { Lister } from "./lister.ts";
import { type Probe, Prober, type Target } from "./prober.ts";

const LISTING_INTERVALS_MS = { all: 200, strangers: 1000, none: 5000 };
/** DNS takes a while to list a replica that has just started. */
const UNLISTED_GRACE_MS = 5000;

export const UNLISTED: string =
  "Discovery does not list this replica: it answers at none of the listed addresses. " +
  "Discovery must list every running replica, unready ones too.";

/** Whom to ask: a leader asks those that do not follow it, and a follower nobody. */
export type Reach = keyof typeof LISTING_INTERVALS_MS;

interface SurveyEvents {
  cardFor(other: Card | undefined): Card;
  asked(ask: Card): void;
  changed(): void;
}

/** Keeps asking the addresses that a replica knows for their cards. A list of peers is a listing that never changes. */
export class Survey {
  /** Where the others reach this replica. Empty while it does not know. */
  address: string;
  readonly #parts: Parts;
  /** Undefined with a list of peers. */
  readonly #lister: Lister | undefined;
  readonly #prober: Prober;
  /** Since it last had a leader: where it has met an ensemble, and the voters that it has been told of. */
  readonly #met = new Map<string, Target>();
  readonly #told = new Map<string, Member>();
  /** With a list of peers it is enough for one end to dial, so the cards that linked peers ask with count too. */
  readonly #offered = new Map<number, { readonly card: Card; ageMs: number }>();
  /** The address at which another host has reached it. */
  #dialledAddress: string | undefined;
  /** What the present targets were worked out from. */
  #grounds: readonly unknown[] = [];
  #isListed = true;
  #unlistedMs = 0;

  constructor(parts: Parts, { cardFor, asked, changed }: SurveyEvents) {
    const { discovery, members, id } = parts.settings;
    this.#parts = parts;
    this.address = (discovery ?? members.find((member) => member.id === id))?.address ?? "";
    this.#lister = discovery ? new Lister(parts, changed) : undefined;
    this.#prober = new Prober(parts, {
      cardFor,
      changed,
      asked: (ask) => {
        if (this.#hear(ask, cardFor)) changed();
        asked(ask);
      },
      trustedHosts: () => (this.#lister ? this.trustedHosts : this.#pinnedHosts()),
    });
  }

  /** With a list of peers: the members that it knows of, beside the stored ones. */
  get pinned(): Member[] {
    return [...this.#parts.settings.members, ...this.#told.values()];
  }

  /** What a certificate may name, beside a member's own host. */
  get trustedHosts(): readonly string[] {
    return this.#lister?.listing.hosts ?? [];
  }

  get aliases(): readonly string[] {
    return this.#lister?.listing.aliases ?? [];
  }

  /** Why the listing may lack a running replica. */
  get problem(): string | undefined {
    return this.#lister?.problem;
  }

  /** It has yet to find itself among the listed addresses. */
  get seeksItself(): boolean {
    return this.#lister !== undefined && (this.address === "" || this.#unlistedMs > 0);
  }

  get isLongUnlisted(): boolean {
    return this.#unlistedMs > UNLISTED_GRACE_MS;
  }

  /** The listed addresses that lead to no replica that has answered, there or at another address. */
  get silent(): Probe[] {
    const { probes } = this.#prober;
    const aliases = new Set(probes.flatMap(({ card }) => card?.aliases ?? []));
    return probes.filter(({ target, card }) => target.isListed && !card && !aliases.has(target.address));
  }

  hears({ incarnation }: Card): boolean {
    return this.#offered.has(incarnation) || this.#fetches(incarnation);
  }

  lists({ incarnation, profile }: Card): boolean {
    return this.#prober.probes.some(
      (probe) =>
        probe.target.isListed && (probe.incarnation === incarnation || probe.target.address === profile.address),
    );
  }

  tick(elapsedMs: number, reach: Reach): void {
    this.#lister?.tick(LISTING_INTERVALS_MS[reach]);
    this.#prober.tick();
    for (const [incarnation, offer] of this.#offered) {
      offer.ageMs += elapsedMs;
      if (offer.ageMs > OPENING_MS_MAX || !this.#isLinked(offer.card)) this.#offered.delete(incarnation);
    }
    const wasReported = this.isLongUnlisted;
    this.#unlistedMs = this.#isListed || this.problem ? 0 : this.#unlistedMs + elapsedMs;
    if (this.isLongUnlisted && !wasReported) this.#parts.environment.log("warn", UNLISTED);
  }

  /** Follows the listing, and gives what has been heard so far. */
  take(ownCard: () => Card): Census {
    const prober = this.#prober;
    if (this.#parts.zab.role !== "looking") for (const each of [this.#met, this.#told]) each.clear();
    this.#aim();
    if (this.#lister) this.#findItself();
    const own = ownCard();
    const cards = new Map<number, Card>(this.#lister ? [] : [[own.incarnation, own]]);
    for (const { card } of this.#offered.values()) cards.set(card.incarnation, card);
    let listedCount = cards.size;
    for (const { card, target } of prober.probes) {
      if (!card || !(target.isListed || this.#concerns(target, card, own))) continue;
      cards.set(card.incarnation, card.incarnation === own.incarnation ? own : card);
      if (target.isListed) listedCount = cards.size;
      if (!own.isServing && card.incarnation !== own.incarnation) this.#learn(target, card, own);
    }
    this.#aim();
    const all = [...cards.values()];
    return {
      own,
      listed: all.slice(0, listedCount),
      unlisted: all.slice(listedCount),
      isComplete: (this.#lister?.isCurrent ?? true) && cards.has(own.incarnation) && this.silent.length === 0,
      hasAskedAll: (this.#lister?.hasAnswered ?? true) && prober.probes.every(({ card, failures }) => card || failures),
    };
  }

  /** With news, it asks at once, and those that are asked then fetch this replica's card. */
  ask(reach: Reach, hasNews: boolean): void {
    const { links } = this.#parts;
    if (hasNews) this.#prober.hurry(({ card }) => card);
    const followers = reach === "strangers" ? this.#followers() : [];
    this.#prober.ask(({ target, incarnation }) => {
      if (reach !== "strangers") return reach === "all";
      const isOwn = incarnation === links.incarnation || (target.id === NO_ID && target.address === this.address);
      const follows = followers.some(
        (hello) =>
          hello.incarnation === incarnation ||
          (target.id === NO_ID ? hello.address === target.address : hello.from === target.id),
      );
      return target.isListed && !isOwn && !follows;
    });
  }

  accept(link: Link): void {
    this.#prober.accept(link);
  }

  close(): void {
    this.#prober.close();
  }

  #fetches(incarnation: number): boolean {
    return this.#prober.probes.some(({ card }) => card?.incarnation === incarnation);
  }

  #isLinked({ incarnation }: Card): boolean {
    return this.#parts.links.hellos().some((hello) => hello.incarnation === incarnation);
  }

  #aim(): void {
    const grounds = [
      this.#lister?.listing.addresses.join(),
      this.#parts.zab.membership,
      this.#met.size,
      this.#told.size,
    ];
    if (grounds.every((each, at) => each === this.#grounds[at])) return;
    this.#grounds = grounds;
    this.#prober.aim(this.#targets());
  }

  /** The listed ones come first. */
  #targets(): Target[] {
    const { zab } = this.#parts;
    const { members = [], goal } = zab.membership ?? {};
    const stored = [...members, ...(goal ?? [])];
    const met = [...this.#met.values()];
    if (!this.#lister) {
      const listed = [...this.pinned, ...stored].map(({ id, address }) => ({ id, address, isListed: true }));
      // A block copy with its original's options finds the original at what it takes for its own address.
      const own = zab.record.ensemble && this.address ? [{ id: zab.id, address: this.address, isListed: false }] : [];
      return [...listed.filter(({ id }) => id !== zab.id), ...own, ...met];
    }
    return [
      ...this.#lister.listing.addresses.map((address) => ({ id: NO_ID, address, isListed: true })),
      ...stored.flatMap(({ address }) => (address === "" ? [] : { id: NO_ID, address, isListed: false })),
      ...met,
    ];
  }

  #pinnedHosts(): string[] {
    const listed = this.#targets().filter(({ address, isListed }) => isListed || address === this.address);
    return listed.flatMap(({ address }) => parseAddress(address)?.host ?? []);
  }

  #followers(): { from: number; address: string; incarnation: number }[] {
    const { zab, links } = this.#parts;
    const notices = zab.notices();
    return links.hellos().filter(({ from }) => notices.get(from)?.vote === zab.id);
  }

  /** A machine's own name may resolve to a loopback address there, which would lead other hosts to themselves. */
  #findItself(): void {
    const { links, settings } = this.#parts;
    const listed = this.#prober.probes.filter(({ target }) => target.isListed);
    const own = listed
      .filter(({ target, incarnation }) => incarnation === links.incarnation || target.address === this.address)
      .map(({ target }) => target.address);
    this.#isListed = own.length > 0;
    if (settings.discovery?.address !== null || own.length === 0) return;
    const isOneHost = listed.every(({ target }) => isLocal(target.address));
    const usable = own.filter((address) => isOneHost || !isLocal(address));
    if (!usable.includes(this.address)) this.address = usable[0] ?? this.#dialledAddress ?? "";
  }

  /** Returns whether there is something to fetch. */
  #hear(ask: Card, cardFor: SurveyEvents["cardFor"]): boolean {
    const { role } = this.#parts.zab;
    const { incarnation, revision, ensembleId, profile, yourAddress } = ask;
    if (yourAddress && !isLocal(yourAddress)) this.#dialledAddress ??= yourAddress;
    this.#offered.delete(incarnation);
    if (this.#fetches(incarnation))
      return this.#prober.hurry(({ card }) => card?.incarnation === incarnation && card.revision < revision);
    const isUndiallable = ({ target, failures }: Probe): boolean =>
      target.isListed && target.id === ask.id && failures > 1;
    if (!this.#lister && this.#isLinked(ask) && this.#prober.probes.some(isUndiallable))
      this.#offered.set(incarnation, { card: ask, ageMs: 0 });
    // The asker may have started since the last listing, or have moved.
    if (role === "leading") this.#lister?.hurry();
    this.#prober.hurry(({ card }) => !card);

    const own = cardFor(undefined);
    // A staging copy asks its original too, which must not take that for a twin.
    const isOwnCopy = [ask.diskId, ...ask.formerDiskIds].includes(own.diskId);
    const claimsIt = ensembleId !== null && (ensembleId === own.ensembleId || (isPinned(own) && hasVoter(ask, own)));
    if (role === "looking" && claimsIt && !isOwnCopy && profile.address !== "")
      this.#remember({ id: isPinned(own) ? ask.id : NO_ID, address: profile.address, isListed: false });
    return true;
  }

  /** An unlisted address may have passed to an unrelated ensemble. That matters only to a newcomer that was told of it. */
  #concerns({ id, address }: Target, card: Card, own: Card): boolean {
    const isRelated = [card.ensembleId, ...card.sourceIds].includes(own.ensembleId);
    return card.incarnation !== own.incarnation && (isRelated || (!own.hasServed && this.#met.has(`${id} ${address}`)));
  }

  /** A peer's list may be out of date. A staging copy must not send a blank peer to its original's peers, though. */
  #learn(target: Target, card: Card, own: Card): void {
    if (card.ensembleId === null) return;
    if (target.isListed) this.#remember({ ...target, isListed: false });
    if (!isPinned(own) || card.ensembleId !== (own.ensembleId ?? card.ensembleId)) return;
    if (!card.isServing && !(hasVoter(card, own) && comparePositions(card, own) > 0)) return;
    for (const member of card.voting?.members ?? []) {
      if (this.#told.size < MEMBERS_MAX) this.#told.set(`${member.id} ${member.address}`, member);
    }
  }

  #remember(target: Target): void {
    if (this.#met.size < MEMBERS_MAX) this.#met.set(`${target.id} ${target.address}`, target);
  }
}

function isLocal(address: string): boolean {
  return isLoopback(parseAddress(address)?.host ?? "");
}
