/** An option that would cure an error. A front end with other names for its options words the message from this. */
export interface Remedy {
  /** The message without its last sentence, which is the remedy. */
  readonly problem: string;
  /** The start of the remedy's sentence, as in "To replace it". */
  readonly condition: string;
  readonly action: "enable" | "raise" | "set";
  readonly option: string;
}

export interface PocketzooErrorOptions extends ErrorOptions {
  /** Adds a sentence to the message. */
  readonly remedy?: Omit<Remedy, "problem"> | undefined;
}

function describe({ problem, condition, action, option }: Remedy): string {
  const step = { enable: `pass ${option}: true`, raise: `raise ${option}`, set: `name it as ${option}` }[action];
  return `${problem} ${condition}, ${step}.`;
}

const BRAND = Symbol.for("pocketzoo.error");

/**
 * The base of every error that Pocketzoo throws. A subclass sets the static `code`, and `instanceof` compares codes,
 * so it holds between the all-in-one package and the scoped ones.
 */
export class PocketzooError extends Error {
  static readonly code: string = "POCKETZOO";
  readonly code: string;
  /** Where an option would cure the error, `remedy.option` names it. */
  declare readonly remedy?: Remedy;

  constructor(message: string, options?: PocketzooErrorOptions) {
    const remedy = options?.remedy && { problem: message, ...options.remedy };
    super(remedy ? describe(remedy) : message, options);
    // The remedy is not enumerable, since a printed error would say it twice.
    if (remedy) Object.defineProperty(this, "remedy", { value: remedy });
    this.code = new.target.code;
    this.name = errorName(this.code);
  }

  static {
    Object.defineProperty(PocketzooError.prototype, BRAND, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    if (typeof value !== "object" || value === null || !(BRAND in value)) return false;
    // biome-ignore lint/complexity/noThisInStatic: `this` is the subclass being tested for
    const { code } = this;
    return code === PocketzooError.code || code === (value as { code?: unknown }).code;
  }
}

const namesByCode = new Map<string, string>();

/** NO_NODE gives NoNodeError. Class names would not survive a minifier. */
export function errorName(code: string): string {
  const name =
    namesByCode.get(code) ??
    `${code.toLowerCase().replace(/(?:^|_)(.)/g, (_, initial: string) => initial.toUpperCase())}Error`;
  namesByCode.set(code, name);
  return name;
}

/** An option or argument is unknown or bad. */
export class InvalidOptionError extends PocketzooError {
  static override readonly code = "INVALID_OPTION";
}

/** The outcome of a write or a command was lost. It happened once or not at all. */
export class OutcomeUnknownError extends PocketzooError {
  static override readonly code = "OUTCOME_UNKNOWN";
}

/** An error as it crosses threads. */
export interface Failure {
  readonly code: string;
  readonly message: string;
  readonly stack: string | undefined;
}
