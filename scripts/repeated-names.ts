/** A name that is exported means one thing in the whole workspace. Passing it on, under any name, declares nothing. */

const DECLARATION =
  /^export (?:declare |abstract |async )*(?:class|interface|type|const|let|function\*?) ([A-Za-z_$][\w$]*)/gm;

/** One sentence for each name that several files declare. `texts` has each file's source by its path. */
export function repeatedNames(texts: ReadonlyMap<string, string>): string[] {
  const files = new Map<string, Set<string>>();
  for (const [file, text] of texts) {
    for (const [, name = ""] of text.matchAll(DECLARATION)) files.set(name, (files.get(name) ?? new Set()).add(file));
  }
  return [...files]
    .filter(([, declaring]) => declaring.size > 1)
    .map(([name, declaring]) => `${name} is declared in ${[...declaring].join(" and ")}: share one, or rename.`);
}
