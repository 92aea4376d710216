package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pages of {@code finished} that have a tenant's tasks of some runAt, whenever those
 * ended. An entry is about nine bytes: a task's end and runAt, and hashes of its tenant and type.
 * It names no task, so an erasure can leave it. Its shelves are those of {@code finished} that are
 * below 0.
 */
public final class DueIndex {
  private static final int VERSION = 1;
  private static final int TENANT_GROUPS = 16;
  private static final long HOUR_MS = 3_600_000;
  private static final long SERIALS_PER_DAY = 24 * HOUR_MS * PartitionClock.SERIALS_PER_MS;
  private static final int ROW_BYTES = 16 * 1024;
  private static final int ROWS_PER_READ = 64;

  /**
   * A search that would read more than this gives up, since so many matches are easy to find
   * without it.
   */
  private static final long SEARCH_BYTES = 4 << 20;

  private record Page(long shelf, long dueHour, State state) {}

  /**
   * What to look for. A null name matches all.
   *
   * @param newestSerial the latest end
   */
  public record Search(
      Set<State> states,
      @Nullable String tenant,
      @Nullable String type,
      long dueFromMs,
      long dueToMs,
      long oldestSerial,
      long newestSerial,
      int limit) {}

  private final Store store;
  private final Layout layout;

  /** Tasks that ended up to this serial are not in it, since format 1 had no such index. */
  private long afterSerial = Long.MAX_VALUE;

  DueIndex(Store store, Layout layout) {
    this.store = store;
    this.layout = layout;
  }

  public long afterSerial() {
    return afterSerial;
  }

  public void coversAfter(long serial) {
    afterSerial = serial;
  }

  /** As with the pages, an owner that repeats a checkpoint overwrites its rows. */
  void put(Writes writes, List<Task> ended, long cutSerial) {
    afterSerial = Math.min(afterSerial, cutSerial);
    Map<Page, List<ByteWriter>> pages = new LinkedHashMap<>();
    for (Task task : ended) {
      long runAtMs = task.spec().runAtMs();
      int tenant = hash(task.key().tenant());
      List<ByteWriter> rows =
          pages.computeIfAbsent(
              new Page(
                  shelf(task.serial() / SERIALS_PER_DAY, tenant),
                  Math.floorDiv(runAtMs, HOUR_MS),
                  task.state()),
              any -> new ArrayList<>());
      if (rows.isEmpty() || rows.get(rows.size() - 1).size() >= ROW_BYTES) {
        rows.add(new ByteWriter(64).tag(VERSION));
      }
      rows.get(rows.size() - 1)
          .number(task.serial() - cutSerial)
          .number(Math.floorMod(runAtMs, HOUR_MS) / 1_000)
          .tag(tenant >> 8 & 0xFF)
          .tag(tenant >> 16 & 0xFF)
          .tag(hash(task.spec().type()) & 0xFF);
    }
    pages.forEach(
        (page, rows) -> {
          for (int number = 0; number < rows.size(); number++) {
            Bytes key =
                new ByteWriter(24)
                    .sortable(page.dueHour())
                    .sortable(cutSerial)
                    .tag(page.state().code)
                    .number(number)
                    .toBytes();
            writes.add(
                shelf(page.shelf()),
                new Change.Put(
                    key,
                    rows.get(number).toBytes(),
                    (int) (layout.keepMs(page.state()) / 1000 + 1)));
          }
        });
  }

  /** The newest ends that may match, with their states. Empty if the search gave up. */
  CompletableFuture<Optional<NavigableMap<Long, State>>> find(
      Search search, Stream<Long> serialsOfShelves) {
    List<Long> shelves =
        serialsOfShelves
            .map(serial -> serial / SERIALS_PER_DAY)
            .distinct()
            .filter(
                day ->
                    day >= search.oldestSerial() / SERIALS_PER_DAY
                        && day <= search.newestSerial() / SERIALS_PER_DAY)
            .flatMap(
                day ->
                    (search.tenant() == null
                            ? IntStream.range(0, TENANT_GROUPS)
                            : IntStream.of(hash(search.tenant())))
                        .mapToObj(tenant -> shelf(day, tenant)))
            .toList();
    Reading reading = new Reading(search);
    return Futures.each(shelves, number -> reading.read(shelf(number), hour(search.dueFromMs(), 0)))
        .thenApply(
            done -> reading.bytes > SEARCH_BYTES ? Optional.empty() : Optional.of(reading.found));
  }

  /** One search under way. */
  private final class Reading {
    final NavigableMap<Long, State> found = new TreeMap<>();
    long bytes;
    private final Search search;

    Reading(Search search) {
      this.search = search;
    }

    CompletableFuture<Void> read(Shelf shelf, Bytes from) {
      Bytes to = hour(search.dueToMs() - 1, 1);
      if (bytes > SEARCH_BYTES || from.compareTo(to) >= 0) {
        return Futures.done();
      }
      return store
          .scan(shelf, from, to, ROWS_PER_READ)
          .thenCompose(
              rows -> {
                rows.forEach(this::add);
                return rows.size() < ROWS_PER_READ
                    ? Futures.done()
                    : read(shelf, rows.get(ROWS_PER_READ - 1).key().successor());
              });
    }

    private void add(Row row) {
      // A row costs Cassandra as much as some hundred bytes do.
      bytes += row.value().length() + 256;
      try {
        ByteReader key = new ByteReader(row.key());
        long hourMs = key.sortable() * HOUR_MS;
        long cutSerial = key.sortable();
        State state = key.oneOf(State.BY_CODE);
        for (ByteReader in = new ByteReader(row.value()).version(VERSION);
            search.states().contains(state) && in.hasMore(); ) {
          long serial = cutSerial + in.number();
          if (matches(serial, hourMs + 1_000 * in.number(), in.tag() | in.tag() << 8, in.tag())) {
            found.put(serial, state);
            if (found.size() > search.limit()) {
              found.pollFirstEntry();
            }
          }
        }
      } catch (MalformedException e) {
        // The pages themselves still have all tasks.
        bytes = SEARCH_BYTES + 1;
      }
    }

    private boolean matches(long serial, long secondMs, int tenant, int type) {
      return (search.tenant() == null || tenant == (hash(search.tenant()) >> 8 & 0xFFFF))
          && (search.type() == null || type == (hash(search.type()) & 0xFF))
          && secondMs + 1_000 > search.dueFromMs()
          && secondMs < search.dueToMs()
          && serial >= search.oldestSerial()
          && serial <= search.newestSerial();
    }
  }

  /** Java's hash of a string is fixed by its specification. This spreads it over all bits. */
  private static int hash(String name) {
    return Integer.reverse(name.hashCode() * 0x9E3779B1) & Integer.MAX_VALUE;
  }

  private static Bytes hour(long ms, int later) {
    return new ByteWriter(8).sortable(Math.floorDiv(ms, HOUR_MS) + later).toBytes();
  }

  private static long shelf(long day, int tenantHash) {
    return -1 - (day * TENANT_GROUPS + tenantHash % TENANT_GROUPS);
  }

  private Shelf shelf(long number) {
    return new Shelf(Table.FINISHED, layout.partition(), number);
  }
}
