/** The library's remedies name its options. These are the flags that do the same. */
const FLAG_PHRASES = [
  ["pass parents: true", "add -p"],
  ["pass recursive: true", "add -r"],
  ["pass force: true", "add --force"],
  ["raise connectTimeoutMs", "raise --timeout"],
  ["name it as dataLogDir", "name it with --log-dir"],
] as const;

export function withFlagNames(message: string): string {
  return FLAG_PHRASES.reduce((text, [phrase, flagPhrase]) => text.replace(phrase, flagPhrase), message);
}
