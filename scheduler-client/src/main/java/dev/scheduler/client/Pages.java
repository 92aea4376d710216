package dev.scheduler.client;

import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Goes through one of the service's lists, and gives each item as JSON text. */
final class Pages implements Iterator<String> {
  private final String plural;
  private final Function<@Nullable String, String> fetch;
  private Iterator<String> page = Collections.emptyIterator();
  private @Nullable String cursor;
  private boolean more = true;

  private Pages(String plural, Function<@Nullable String, String> fetch) {
    this.plural = plural;
    this.fetch = fetch;
  }

  /** {@code fetch} gives the page after a cursor, and the first for null. */
  static Stream<String> stream(String plural, Function<@Nullable String, String> fetch) {
    return StreamSupport.stream(
        Spliterators.spliteratorUnknownSize(new Pages(plural, fetch), Spliterator.ORDERED), false);
  }

  @Override
  public boolean hasNext() {
    while (!page.hasNext() && more) {
      Map<String, String> reply = Service.fields(fetch.apply(cursor));
      page = Json.items(reply.getOrDefault(plural, "[]")).iterator();
      cursor = Json.string(reply, "cursor");
      more = cursor != null;
    }
    return page.hasNext();
  }

  @Override
  public String next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return page.next();
  }
}
