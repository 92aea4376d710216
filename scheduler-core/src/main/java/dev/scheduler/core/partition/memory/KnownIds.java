package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.port.Futures;
import org.jspecify.annotations.Nullable;

/**
 * Tells that an identity is new without a read, which would be intake's greatest cost.
 *
 * <p>The filter is not stored. An owner fills it from the keys of the {@code tasks} table, a page
 * at a time and only as fast as reads for absent identities pay for it. So a takeover does not wait
 * for it, an idle partition does nothing, and where the filter cannot help it costs a share of
 * those reads.
 */
final class KnownIds {
  private static final int PAGE_KEYS = 1_000;
  private static final int LEAST_PAGE_KEYS = 100;

  /** About how many keys can be scanned for the cost of looking one up. */
  private static final int KEYS_PER_MISS = 4;

  private final Memory memory;
  private final TaskTables tables;
  private final IdScanner ids;
  private final long mostBytes;

  private @Nullable IdFilter filter;

  /** The filter has every identity of the buckets below this one. */
  private int bucket;

  private Bytes next = IdScanner.START;
  private long scanned;
  private long credit;
  private boolean scanning;

  KnownIds(Memory memory, TaskTables tables, IdScanner ids, Budget budget) {
    this.ids = ids;
    this.memory = memory;
    this.tables = tables;
    mostBytes = budget.filterBytes();
    memory.onNewIdentity(this::add);
  }

  /** Whether no task with this identity is stored, or in memory. False if that is not known. */
  boolean excludes(TaskKey key) {
    return filter != null && tables.bucket(key) < bucket && !filter.mayHave(key);
  }

  /** Whether no task with this id has an ordering key. False if that is not known. */
  boolean excludesOrdered(String id) {
    return excludes(anyOrdered(id));
  }

  /** Hears that a read found so many identities absent. */
  void missed(int count) {
    credit = Math.min(credit + (long) KEYS_PER_MISS * count, 16L * PAGE_KEYS);
    scanOn();
  }

  private void add(TaskKey key) {
    if (filter != null) {
      filter.add(key);
      if (key.ordered()) {
        filter.add(anyOrdered(key.id()));
      }
    }
  }

  /** Stands for every task that has this id and an ordering key. No tenant has an empty name. */
  private static TaskKey anyOrdered(String id) {
    return new TaskKey("", "", id);
  }

  private void scanOn() {
    if (scanning) {
      return;
    }
    if (filter != null && filter.saturated()) {
      // A new filter has more room, since it leaves out the tasks that have expired meanwhile.
      giveUp();
    }
    if (credit >= LEAST_PAGE_KEYS && bucket < tables.buckets()) {
      if (filter == null) {
        filter = new IdFilter(mostBytes);
        memory.tasks().forEach(task -> add(task.key()));
      }
      scanning = true;
      int limit = (int) Math.min(credit, PAGE_KEYS);
      Futures.listen(
          ids.page(bucket, next, limit),
          this::scanned,
          error -> {
            scanning = false;
            giveUp();
          });
    }
  }

  private void scanned(IdScanner.Page page) {
    page.keys().forEach(this::add);
    credit -= page.keys().size();
    scanned += page.keys().size();
    bucket += page.next() == null ? 1 : 0;
    next = requireNonNullElse(page.next(), IdScanner.START);
    scanning = false;
    scanOn();
  }

  /** Starts over once reads have cost several times what the wasted scan did. */
  private void giveUp() {
    credit = bucket == tables.buckets() ? 0 : -8 * (scanned + PAGE_KEYS);
    filter = null;
    bucket = 0;
    next = IdScanner.START;
    scanned = 0;
  }
}
