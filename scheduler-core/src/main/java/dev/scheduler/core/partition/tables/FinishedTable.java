package dev.scheduler.core.partition.tables;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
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
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The {@code finished} table: pages of the tasks that became final, by state, newest first. */
public final class FinishedTable {
  private static final int VERSION = 1;
  private static final long SERIALS_PER_PAGE = 250 * PartitionClock.SERIALS_PER_MS;
  private static final long SERIALS_PER_SHELF = 3_600_000 * PartitionClock.SERIALS_PER_MS;
  private static final int STATES_PER_HOUR = 8;
  private static final int PAGES_PER_ERASURE = 64;

  /**
   * A task as it ended. It may have been retried or replaced since.
   *
   * @param error the start of its error, or empty
   */
  public record Finished(long serial, TaskKey key, String pool, String type, String error) {
    public static Finished of(Task task) {
      String error = task.error() == null ? "" : requireNonNull(task.summary().error());
      return new Finished(task.serial(), task.key(), task.spec().pool(), task.spec().type(), error);
    }
  }

  /** The tasks that ended from one serial on, up to the next page. */
  public record Page(long firstSerial, List<Finished> tasks) {}

  private record PageKey(long shelf, long firstSerial, State state) {}

  public final DueIndex byDue;
  public final Census census = new Census();

  private final Store store;
  private final Layout layout;
  private final Consumer<String> damage;

  /** The shelves that have pages. Snapshots keep it, so that no read looks for others. */
  private final NavigableSet<Long> shelves = new TreeSet<>();

  public FinishedTable(Store store, Layout layout, Consumer<String> damage) {
    this.store = store;
    this.layout = layout;
    this.damage = damage;
    byDue = new DueIndex(store, layout);
  }

  /**
   * Writes pages of the tasks that ended after a serial. Their keys depend on nothing else, so an
   * owner that repeats another's unfinished checkpoint overwrites its pages.
   */
  public void put(Writes writes, List<Task> tasks, long afterSerial, long nowMs, boolean indexed) {
    List<Task> ended = new ArrayList<>();
    Map<PageKey, ByteWriter> pages = new LinkedHashMap<>();
    for (Task task : tasks) {
      if (!task.open()
          && task.state() != State.ABSENT
          && !task.key().hidden()
          && task.serial() > afterSerial) {
        long first = Math.max(afterSerial + 1, task.serial() - task.serial() % SERIALS_PER_PAGE);
        PageKey key = new PageKey(shelfNumber(task.state(), task.serial()), first, task.state());
        ByteWriter page = pages.computeIfAbsent(key, any -> new ByteWriter(1024).tag(VERSION));
        write(page, first, Finished.of(task));
        ended.add(task);
        census.add(task.endedAtMs(), layout.keepMs(task.state()));
      }
    }
    if (indexed) {
      byDue.put(writes, ended, afterSerial);
    }
    pages.forEach(
        (key, page) -> {
          shelves.add(key.shelf());
          int ttlSeconds = (int) (layout.keepMs(key.state()) / 1000 + 1);
          writes.add(
              shelf(key.shelf()),
              new Change.Put(key(key.firstSerial()), page.toBytes(), ttlSeconds));
        });
    shelves.removeIf(number -> expired(number, nowMs));
    census.forgetGone(nowMs);
  }

  /**
   * Some of the newest pages that start at or before a serial. Going on from just before the last
   * one's first serial reads them all. An empty list is the end.
   */
  public CompletableFuture<List<Page>> scan(State state, long newestSerial, int limit) {
    Long number = shelves.floor(shelfNumber(state, newestSerial));
    while (number != null && number % STATES_PER_HOUR != state.code) {
      number = shelves.lower(number);
    }
    if (number == null || newestSerial < 0) {
      return completedFuture(List.of());
    }
    long firstSerial = number / STATES_PER_HOUR * SERIALS_PER_SHELF;
    return store
        .scan(shelf(number), key(newestSerial), key(-1), limit)
        .thenApply(
            rows -> {
              List<Page> pages = new ArrayList<>();
              rows.forEach(row -> pages.add(page(row)));
              if (rows.size() < limit) {
                pages.add(new Page(firstSerial, List.of()));
              }
              return pages;
            });
  }

  /**
   * Some of the oldest pages that may have tasks from a serial on, oldest first. The last page's
   * first serial tells how far they reach: going on from there repeats that page only. An empty
   * list is the end.
   */
  public CompletableFuture<List<Page>> scanOldestFirst(State state, long oldestSerial, int limit) {
    Long number = shelves.ceiling(shelfNumber(state, Math.max(0, oldestSerial)));
    while (number != null && number % STATES_PER_HOUR != state.code) {
      number = shelves.higher(number);
    }
    if (number == null) {
      return completedFuture(List.of());
    }
    long endSerial = (number / STATES_PER_HOUR + 1) * SERIALS_PER_SHELF;
    // The page that has a serial starts no earlier than the last multiple of a page's span.
    long earliest = Math.max(0, oldestSerial - oldestSerial % SERIALS_PER_PAGE);
    return store
        .scanBackwards(shelf(number), key(endSerial), key(earliest - 1), limit)
        .thenApply(
            rows -> {
              List<Page> pages = new ArrayList<>();
              rows.forEach(row -> pages.add(page(row)));
              if (rows.size() < limit) {
                pages.add(new Page(endSerial, List.of()));
              }
              return pages;
            });
  }

  /**
   * The newest ends that may match, with their states. Empty if the pages had better be read in
   * turn.
   */
  public CompletableFuture<Optional<NavigableMap<Long, State>>> findByDue(DueIndex.Search search) {
    return byDue.find(
        search, shelves.stream().map(number -> number / STATES_PER_HOUR * SERIALS_PER_SHELF));
  }

  /** Where a walk of all pages is. It begins at any place below the first. */
  public record Place(long shelf, Bytes key) {}

  /**
   * Takes some tenants' tasks out of the next few pages.
   *
   * @param stamp must be above that of any page which has such a task
   * @return where to go on, or empty at the end
   */
  public CompletableFuture<Optional<Place>> erase(
      Place from, Predicate<String> tenants, long stamp, long nowMs) {
    Long number = shelves.ceiling(from.shelf());
    if (number == null) {
      return completedFuture(Optional.empty());
    }
    Bytes start =
        number == from.shelf() && from.key().length() > 0 ? from.key() : key(Long.MAX_VALUE);
    return store
        .scan(shelf(number), start, key(-1), PAGES_PER_ERASURE)
        .thenCompose(
            rows -> {
              Writes writes = new Writes();
              for (Row row : rows) {
                Page page = page(row);
                List<Finished> kept =
                    page.tasks().stream()
                        .filter(task -> !tenants.test(task.key().tenant()))
                        .toList();
                if (kept.isEmpty()) {
                  writes.add(shelf(number), new Change.Delete(row.key()));
                } else if (kept.size() < page.tasks().size()) {
                  ByteWriter rest = new ByteWriter().tag(VERSION);
                  kept.forEach(task -> write(rest, page.firstSerial(), task));
                  long leftMs =
                      page.firstSerial() / PartitionClock.SERIALS_PER_MS + keepMs(number) - nowMs;
                  writes.add(
                      shelf(number),
                      new Change.Put(
                          row.key(), rest.toBytes(), (int) (Math.max(0, leftMs) / 1000 + 60)));
                }
              }
              Place next =
                  rows.size() < PAGES_PER_ERASURE
                      ? new Place(number + 1, Bytes.EMPTY)
                      : new Place(number, rows.get(rows.size() - 1).key().successor());
              return writes.send(store, stamp).thenApply(done -> Optional.of(next));
            });
  }

  public void writeDirectory(ByteWriter out) {
    out.number(shelves.size());
    shelves.forEach(out::number);
  }

  public void readDirectory(ByteReader in) {
    for (int left = in.smallNumber(); left > 0; left--) {
      shelves.add(in.number());
    }
  }

  private static void write(ByteWriter page, long firstSerial, Finished task) {
    task.key()
        .write(page.number(task.serial() - firstSerial))
        .text(task.pool())
        .text(task.type())
        .text(task.error());
  }

  private long keepMs(long shelf) {
    return layout.keepMs(State.BY_CODE.get((int) (shelf % STATES_PER_HOUR)));
  }

  private Page page(Row row) {
    long first = ~new ByteReader(row.key()).sortable();
    List<Finished> tasks = new ArrayList<>();
    try {
      ByteReader in = new ByteReader(row.value()).version(VERSION);
      while (in.hasMore()) {
        tasks.add(
            new Finished(first + in.number(), TaskKey.read(in), in.text(), in.text(), in.text()));
      }
    } catch (MalformedException e) {
      damage.accept("a page of finished tasks cannot be decoded: " + e.getMessage());
    }
    return new Page(first, tasks);
  }

  private boolean expired(long number, long nowMs) {
    long endMs = (number / STATES_PER_HOUR + 1) * SERIALS_PER_SHELF / PartitionClock.SERIALS_PER_MS;
    return endMs + keepMs(number) < nowMs;
  }

  private static long shelfNumber(State state, long serial) {
    return serial / SERIALS_PER_SHELF * STATES_PER_HOUR + state.code;
  }

  private Shelf shelf(long number) {
    return new Shelf(Table.FINISHED, layout.partition(), number);
  }

  private static Bytes key(long serial) {
    return new ByteWriter().sortable(~serial).toBytes();
  }
}
