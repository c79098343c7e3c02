import { abortable, timeoutSignal } from "@pocketzoo/utilities";
import { DISCOVERY_TIMEOUT_MS } from "./network/resolver.ts";

/** The addresses, or why there are none. */
export type DiscoveryAnswer = readonly string[] | string;

/** Asks the application's thread to call its `discover` function. That thread may be blocked, so one question is open at most. */
export class HostDiscovery {
  readonly #askHost: () => void;
  #isOpen = false;
  #deliver: ((answer: DiscoveryAnswer) => void) | undefined;

  constructor(askHost: () => void) {
    this.#askHost = askHost;
  }

  async ask(): Promise<readonly string[]> {
    const blocked = "the application's thread is too busy to call the discover function";
    // An answer to an earlier question may be out of date.
    if (this.#isOpen) throw new Error(blocked);
    this.#isOpen = true;
    this.#askHost();
    const answered = new Promise<DiscoveryAnswer>((resolve) => {
      this.#deliver = resolve;
    });
    const answer = await abortable(answered, timeoutSignal(DISCOVERY_TIMEOUT_MS + 1000)).catch(() => blocked);
    if (typeof answer === "string") throw new Error(answer);
    return answer;
  }

  answer(answer: DiscoveryAnswer): void {
    this.#isOpen = false;
    this.#deliver?.(answer);
  }
}
