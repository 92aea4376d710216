package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One page of a list that is stored for all tenants together, and filtered as it is read. */
final class Sifting<T> {
  /** A page that has read this many is short, and has a cursor. */
  private static final int MOST_READ = 20_000;

  private static final int PER_READ = 1_000;

  /**
   * The items that passed.
   *
   * @param last the place after which to go on, or null at the end
   */
  record Page<T>(List<T> items, @Nullable Bytes last) {}

  private final BiFunction<Bytes, Integer, CompletableFuture<List<T>>> read;
  private final Function<T, Bytes> place;
  private final Predicate<T> wanted;
  private final List<T> items = new ArrayList<>();

  /** Reads so many items that follow a place with {@code read}. */
  Sifting(
      BiFunction<Bytes, Integer, CompletableFuture<List<T>>> read,
      Function<T, Bytes> place,
      Predicate<T> wanted) {
    this.read = read;
    this.place = place;
    this.wanted = wanted;
  }

  CompletableFuture<Page<T>> page(Bytes after, int limit) {
    return page(after, limit, limit, MOST_READ);
  }

  private CompletableFuture<Page<T>> page(Bytes after, int limit, int count, int left) {
    return read.apply(after, count)
        .thenCompose(
            some -> {
              for (T item : some) {
                if (wanted.test(item) && items.add(item) && items.size() == limit) {
                  return completedFuture(new Page<>(items, place.apply(item)));
                }
              }
              Bytes last = some.size() < count ? null : place.apply(some.get(count - 1));
              return last == null || left <= count
                  ? completedFuture(new Page<>(items, last))
                  : page(last, limit, PER_READ, left - count);
            });
  }
}
