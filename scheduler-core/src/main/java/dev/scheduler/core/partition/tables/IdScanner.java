package dev.scheduler.core.partition.tables;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.CrowdedRangeException;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Walks the identities in the {@code tasks} table.
 *
 * <p>An expired task leaves a tombstone for days, and Cassandra aborts a scan that crosses too many
 * of those. So a range that fails is halved until it passes, and later walks stop at the same
 * places.
 */
public final class IdScanner {
  /** Where the walk of a bucket begins. */
  public static final Bytes START = Bytes.wrap(new byte[] {0});

  private static final Bytes END = TaskTables.pastLengths(new ByteWriter());

  /** Enough to halve a range down to one among ids that differ only in their last characters. */
  private static final int MOST_STOPS = 4_096;

  /** Halving leaves many ranges that are empty, and one page passes over this many of those. */
  private static final int RANGES_PER_PAGE = 8;

  /**
   * Some identities, in order. There may be none although the bucket has more.
   *
   * @param next where to go on, or null at the bucket's end
   */
  public record Page(List<TaskKey> keys, @Nullable Bytes next) {}

  private final Store store;
  private final int partition;
  private final Runnable crowded;

  /**
   * The keys at which scans stop. All buckets share them, since ids are hashed to buckets and so
   * crowd the same ranges in each.
   */
  private final NavigableSet<Bytes> stops = new TreeSet<>();

  /** Runs {@code crowded} whenever a scan has met too many tombstones. */
  public IdScanner(Store store, int partition, Runnable crowded) {
    this.store = store;
    this.partition = partition;
    this.crowded = crowded;
  }

  /** Where a walk starts again so as to begin with this identity. */
  public static Bytes at(TaskKey key) {
    return TaskTables.key(key);
  }

  public CompletableFuture<Page> page(int bucket, Bytes from, int limit) {
    return page(bucket, from, limit, RANGES_PER_PAGE);
  }

  private CompletableFuture<Page> page(int bucket, Bytes from, int limit, int rangesLeft) {
    return range(bucket, from, limit)
        .thenCompose(
            page ->
                page.keys().isEmpty() && page.next() != null && rangesLeft > 1
                    ? page(bucket, page.next(), limit, rangesLeft - 1)
                    : completedFuture(page));
  }

  private CompletableFuture<Page> range(int bucket, Bytes from, int limit) {
    Bytes to = requireNonNullElse(stops.higher(from), END);
    return store
        .keys(new Shelf(Table.TASKS, partition, bucket), from, to, limit)
        .thenApply(
            keys ->
                new Page(
                    keys.stream().map(key -> TaskKey.read(new ByteReader(key))).toList(),
                    keys.size() == limit
                        ? keys.get(limit - 1).successor()
                        : to.equals(END) ? null : to))
        .exceptionallyCompose(
            error ->
                Futures.cause(error) instanceof CrowdedRangeException && halve(from, to)
                    ? range(bucket, from, limit)
                    : failedFuture(error));
  }

  private boolean halve(Bytes from, Bytes to) {
    crowded.run();
    if (stops.size() >= MOST_STOPS) {
      // Most stops are likely to be out of date by now, and the next walk finds those it needs.
      stops.clear();
      return false;
    }
    Bytes middle = middle(from, to);
    return from.compareTo(middle) < 0 && stops.add(middle);
  }

  /** The key halfway between two, where a key counts as the digits of a fraction. */
  private static Bytes middle(Bytes from, Bytes to) {
    int length = Math.max(from.length(), to.length()) + 1;
    byte[] half =
        new BigInteger(1, Arrays.copyOf(from.array(), length))
            .add(new BigInteger(1, Arrays.copyOf(to.array(), length)))
            .shiftRight(1)
            // The extra leading byte keeps the zeros that follow it.
            .setBit(8 * length)
            .toByteArray();
    return Bytes.wrap(Arrays.copyOfRange(half, 1, half[length] == 0 ? length : length + 1));
  }
}
