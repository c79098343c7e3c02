import type { Holding } from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import type { Stage } from "./application.ts";

interface Holder {
  grant: Holding;
  token: bigint;
  isShared: boolean;
}

/** Everyone who was granted one thing. `capacity` of them may share it; one that does not share must be alone. */
export class Holders {
  readonly name: string;
  readonly #stage: Stage;
  readonly #capacity: number;
  #outstanding: Holder[] = [];
  readonly #ended: Holder[] = [];

  constructor(stage: Stage, name: string, capacity = Infinity) {
    this.#stage = stage;
    this.name = name;
    this.#capacity = capacity;
  }

  /** Call in the instant of the grant. It asks every earlier grant, whether its process is frozen or not. */
  admit(grant: Holding, token: bigint, isShared = false) {
    if (!grant.held) return;
    this.#stage.cluster.world.note(`${this.name} is granted with token ${token}`);
    const excludes = (other: Holder) => !(isShared && other.isShared);
    this.#ended.push(...this.#outstanding.filter((other) => !other.grant.held));
    this.#outstanding = this.#outstanding.filter((other) => other.grant.held);
    const tokens = this.#outstanding.map((other) => other.token);
    const fits = tokens.length < this.#capacity && !this.#outstanding.some(excludes);
    demand(fits, "conflicting grants are never held at once", this.name, token, tokens);
    for (const other of this.#ended) {
      demand(!other.grant.held && other.grant.signal.aborted, "an ended grant stays so", this.name, other.token);
      demand(!excludes(other) || other.token < token, "tokens rise", this.name, other.token, token);
    }
    this.#outstanding.push({ grant, token, isShared });
  }

  /** For a grant whose node is about to be deleted by hand, which no lease can foresee. */
  excuse(grant: Holding) {
    this.#outstanding = this.#outstanding.filter((other) => other.grant !== grant);
  }
}
