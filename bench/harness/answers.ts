import type { ChildProcess, Serializable } from "node:child_process";

/** Sends `order`, if there is one, and resolves with the child's next message. */
export function answerOf<Answer>(child: ChildProcess, order?: Serializable): Promise<Answer> {
  if (order) child.send(order);
  return new Promise((resolve, reject) => {
    const fail = (): void => reject(new Error("An application has exited. Its error is above."));
    child.once("exit", fail).once("message", (answer) => {
      child.off("exit", fail);
      resolve(answer as Answer);
    });
  });
}
