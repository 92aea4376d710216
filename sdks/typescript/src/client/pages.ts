import type { Reply } from "../http/call.js";
import { fromJson } from "../json.js";

/** Goes through a list of the service, and fetches each page only when it is reached. */
export async function* itemsOf<Item>(
  field: string,
  fetchPage: (cursor: string | undefined) => Promise<Reply>,
): AsyncGenerator<Item, void> {
  let cursor: string | undefined;
  do {
    const page = (await fetchPage(cursor)).read(fromJson) as Record<string, unknown>;
    yield* page[field] as Item[];
    // A page may be empty before the end, so only the cursor tells.
    cursor = (page.cursor as string | null) ?? undefined;
  } while (cursor !== undefined);
}
