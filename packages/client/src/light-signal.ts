/**
 * A signal that is its own controller, for use where every operation needs one: making and aborting one of Node's takes
 * as long as several requests. Node's is made only if someone asks for it, or listens other than through `onAbort`.
 */
export class LightSignal implements AbortSignal {
  aborted = false;
  reason: unknown;
  /** For `onAbort`. */
  readonly tasks: Set<() => void> = new Set();
  #controller: AbortController | undefined;

  /** What an application is given, since `fetch` and `AbortSignal.any` take no other kind. */
  get native(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.aborted) this.#controller.abort(this.reason);
    return this.#controller.signal;
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const task of this.tasks) task();
    this.tasks.clear();
    this.#controller?.abort(reason);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  get onabort(): AbortSignal["onabort"] {
    return this.native.onabort;
  }

  set onabort(listener: AbortSignal["onabort"]) {
    this.native.onabort = listener;
  }

  addEventListener(...details: Parameters<EventTarget["addEventListener"]>): void {
    this.native.addEventListener(...details);
  }

  removeEventListener(...details: Parameters<EventTarget["removeEventListener"]>): void {
    this.native.removeEventListener(...details);
  }

  dispatchEvent(event: Event): boolean {
    return this.native.dispatchEvent(event);
  }
}
