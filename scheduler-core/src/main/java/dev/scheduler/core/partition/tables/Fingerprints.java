package dev.scheduler.core.partition.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import dev.scheduler.core.port.topic.TopicRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;

/**
 * Four bytes for each offset that the partition has read, by which it can tell exactly where
 * Kafka's log stops being the one that it read (rule 20).
 *
 * <p>They are kept in pages. Commits hold the new fingerprints, a snapshot holds the newest page,
 * and a checkpoint moves the others to the {@code fingerprints} table. Format 1 stores none of
 * them.
 */
public final class Fingerprints {
  /** Nothing is known of the offset, as when it was read under format 1. */
  public static final int UNKNOWN = 0;

  /** The offset had no record to read, but a transaction's marker or an aborted record. */
  public static final int NO_RECORD = 1;

  private static final int PAGE_OFFSETS = 1_024;
  private static final int PAGES_PER_SHELF = 1_024;
  private static final int VERSION = 2;
  private static final int KEEP_SECONDS = (int) Duration.ofDays(30).toSeconds();

  private final Store store;
  private final int partition;
  private final FormatGate format;

  /** The pages that the table may lack, by their first offsets. */
  private final NavigableMap<Long, ByteBuffer> pages = new TreeMap<>();

  private String topicId = "";
  private long end;
  private long loggedTo;
  private boolean changed;

  /** The pages before this offset are in the checkpoint in flight, or in an earlier one. */
  private long savingTo;

  private long loadedStart = -1;
  private ByteBuffer loaded = ByteBuffer.allocate(0);

  public Fingerprints(Store store, int partition, FormatGate format) {
    this.store = store;
    this.partition = partition;
    this.format = format;
  }

  public static int of(TopicRecord record) {
    CRC32C sum = new CRC32C();
    sum.update(new ByteWriter(8).sortable(record.timestampMs()).toBytes().array());
    sum.update(requireNonNullElse(record.madeId(), "").getBytes(UTF_8));
    sum.update(requireNonNullElse(record.value(), Bytes.EMPTY).array());
    int value = (int) sum.getValue();
    return value == UNKNOWN || value == NO_RECORD ? ~value : value;
  }

  /** The offset after the last record that was read from this topic, or 0 if none is known. */
  public long end(String ofTopic) {
    return topicId.equals(ofTopic) ? end : 0;
  }

  /** Adds a record that follows all the known ones. */
  public void add(String ofTopic, TopicRecord record) {
    if (!topicId.equals(ofTopic)) {
      forgetFrom(0);
      topicId = ofTopic;
    }
    long offset = record.offset();
    for (long skipped = end; end > 0 && skipped < offset; skipped++) {
      // Whole pages with no record are left out, and so count as unknown.
      skipped = skipped % PAGE_OFFSETS == 0 ? Math.max(skipped, start(offset)) : skipped;
      set(skipped, NO_RECORD);
    }
    set(offset, of(record));
    end = offset + 1;
    changed = true;
  }

  /** Whether {@link #at} can answer for an offset without a {@link #load}. */
  public boolean has(long offset) {
    return offset >= end || pages.containsKey(start(offset)) || loadedStart == start(offset);
  }

  public CompletableFuture<Void> load(long offset) {
    long start = start(offset);
    return store
        .get(shelf(start), List.of(key(start)))
        .thenAccept(
            rows -> {
              byte[] row = rows.isEmpty() ? new byte[0] : rows.get(0).value().array();
              // A page that is missing or damaged knows nothing.
              boolean whole = row.length == 1 + PAGE_OFFSETS * Integer.BYTES && row[0] == VERSION;
              loaded =
                  whole ? ByteBuffer.wrap(Arrays.copyOfRange(row, 1, row.length)) : emptyPage();
              loadedStart = start;
            });
  }

  public int at(long offset) {
    return offset >= end
        ? NO_RECORD
        : pages.getOrDefault(start(offset), loaded).getInt(index(offset));
  }

  /** Forgets an offset and all after it. */
  public void forgetFrom(long offset) {
    end = Math.min(end, offset);
    long start = start(end);
    if (loadedStart == start) {
      pages.putIfAbsent(start, loaded);
    }
    pages.tailMap(end).clear();
    loadedStart = -1;
    // The page that is newest now may be only in the table, which replay does not read.
    loggedTo = Math.min(loggedTo, start);
    savingTo = Math.min(savingTo, start);
    changed = true;
  }

  /** Whether the next commit has some to write. */
  public boolean changed() {
    return changed && format.allows(VERSION);
  }

  /** Takes what has changed since the last commit. */
  public void writeChanges(ByteWriter out) {
    out.flag(changed);
    if (changed) {
      write(out, loggedTo);
    }
    loggedTo = end;
    changed = false;
  }

  /** Writes what {@link #put} has left out of the table. */
  public void writeNewest(ByteWriter out) {
    write(out.flag(true), savingTo);
  }

  /** Reads what {@link #writeChanges} or {@link #writeNewest} wrote. */
  public void read(ByteReader in) {
    if (!in.flag()) {
      return;
    }
    String ofTopic = in.text();
    if (!ofTopic.equals(topicId)) {
      pages.clear();
    }
    topicId = ofTopic;
    end = in.number();
    loggedTo = end;
    pages.tailMap(end).clear();
    for (int left = in.smallNumber(); left > 0; left--) {
      long first = in.number();
      page(first).put(index(first), in.bytes().array());
    }
  }

  /** Adds the full pages to a checkpoint. */
  public void put(Writes writes) {
    savingTo = start(end);
    if (format.allows(VERSION)) {
      pages
          .headMap(savingTo)
          .forEach(
              (start, page) ->
                  writes.add(
                      shelf(start),
                      new Change.Put(
                          key(start),
                          new ByteWriter()
                              .tag(VERSION)
                              .raw(slice(page, 0, page.capacity()))
                              .toBytes(),
                          KEEP_SECONDS)));
    }
  }

  /** The table has those pages now. */
  public void saved() {
    pages.headMap(savingTo).clear();
  }

  private void write(ByteWriter out, long from) {
    Map<Long, ByteBuffer> written = pages.tailMap(start(from));
    out.text(topicId).number(end).number(written.size());
    written.forEach(
        (start, page) -> {
          long first = Math.max(start, from);
          int to = (int) Math.min(PAGE_OFFSETS, end - start) * Integer.BYTES;
          out.number(first).bytes(Bytes.wrap(slice(page, index(first), to)));
        });
  }

  private void set(long offset, int fingerprint) {
    page(offset).putInt(index(offset), fingerprint);
  }

  private ByteBuffer page(long offset) {
    return pages.computeIfAbsent(start(offset), any -> emptyPage());
  }

  private static byte[] slice(ByteBuffer page, int from, int to) {
    byte[] bytes = new byte[to - from];
    page.get(from, bytes);
    return bytes;
  }

  private static ByteBuffer emptyPage() {
    return ByteBuffer.allocate(PAGE_OFFSETS * Integer.BYTES);
  }

  private static long start(long offset) {
    return offset - offset % PAGE_OFFSETS;
  }

  private static int index(long offset) {
    return (int) (offset % PAGE_OFFSETS) * Integer.BYTES;
  }

  private Shelf shelf(long start) {
    return new Shelf(Table.FINGERPRINTS, partition, start / PAGE_OFFSETS / PAGES_PER_SHELF);
  }

  private static Bytes key(long start) {
    return new ByteWriter(8).sortable(start).toBytes();
  }
}
