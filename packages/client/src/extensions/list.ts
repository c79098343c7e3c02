import { Opcode, PAGE_NAMES_MAX } from "@pocketzoo/protocol";
import { abortSignal, must, type Rules } from "@pocketzoo/utilities";
import { checkOptions } from "../call-options.ts";
import { checkPath } from "../chroot.ts";
import { readNames } from "../requests/fields.ts";
import { CHILDREN } from "../requests/operations.ts";
import type { RequestType } from "../requests/request-type.ts";
import type { WaitOptions } from "../waits.ts";
import type { ServerLink, ServerLinks } from "./server-link.ts";

export interface ListOptions extends WaitOptions {
  /** Start with the first name that sorts after this text, which need not be a child's name. */
  readonly after?: string | undefined;
}

interface Page {
  readonly names: string[];
  readonly hasMore: boolean;
}

const LIST_RULES: Rules<ListOptions> = {
  after: must("a string", (value) => typeof value === "string", "a string"),
  signal: abortSignal,
};

/** A reader may want only the first few. For the full pages that follow, the server reads ahead. */
const FIRST_PAGE_NAMES = 1000;

const LIST_CHILDREN: RequestType<{ after: string; count: number }, Page> = {
  opcode: Opcode.listChildren,
  hasUnknownCost: true,
  encode: (writer, path, { after, count }, { chroot }) => writer.string(chroot.toServer(path)).string(after).int(count),
  decode: (reader) => ({ names: readNames(reader), hasMore: reader.bool() }),
};

export async function* listInPages(
  links: ServerLinks,
  path: string,
  options: ListOptions | undefined,
): AsyncGenerator<string, void, undefined> {
  const { after: first = "", signal } = checkOptions(options, LIST_RULES);
  checkPath(path);
  for (let after = first, count = FIRST_PAGE_NAMES; ; count = PAGE_NAMES_MAX) {
    const { names, hasMore } = await fetchPage(await links.current(signal), path, after, count, signal);
    for (const name of names) {
      signal?.throwIfAborted();
      yield name;
    }
    if (!hasMore) return;
    after = names.at(-1) as string;
  }
}

async function fetchPage(
  link: ServerLink,
  path: string,
  after: string,
  count: number,
  signal: AbortSignal | undefined,
): Promise<Page> {
  if (link.hasExtensions) return link.send(LIST_CHILDREN, path, { after, count }, signal);
  const names = await link.send(CHILDREN, path, false, signal);
  return { names: names.filter((name) => name > after).sort(), hasMore: false };
}
