import { InvalidOptionError, typeOf } from "@pocketzoo/utilities";

export function checkTask(task: unknown): void {
  if (typeof task !== "function")
    throw new InvalidOptionError(`The task must be a function, but it is ${typeOf(task)}.`);
}
