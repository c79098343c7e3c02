import { closeSync, constants, openSync } from "node:fs";

/** From macOS's <fcntl.h>. Node passes it on, but does not name it. */
const O_EXLOCK = 0x20;

/**
 * macOS also refuses connections to a live socket once its backlog is full, as that of a paused holder may be. So a
 * holder there takes the directory's flock too. Returns what releases that, or undefined if another has it.
 */
export function flockOnMacOs(directory: string): (() => void) | undefined {
  const nothing = (): void => {};
  if (process.platform !== "darwin") return nothing;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(directory, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
  } catch (error) {
    // Any other failure is that of a file system without locks, where the socket must do.
    return (error as NodeJS.ErrnoException).code === "EAGAIN" ? undefined : nothing;
  }
  return () => {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  };
}
