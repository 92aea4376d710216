package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The {@code due}, {@code lines} and {@code line_heads} tables. */
public final class LaneTables {
  private static final int VERSION = 1;
  private static final int POSITION_BYTES = 16;

  /** A stored entry. It may be stale, so only its task can say whether it still holds. */
  public record Hint(Position position, TaskKey key, State state) {}

  /**
   * A stretch of a lane.
   *
   * @param next where the following one starts
   */
  public record Page(List<Hint> hints, Position next) {}

  private final Store store;
  private final Layout layout;
  private final Consumer<String> damage;

  /** Tells {@code damage} of each row that it cannot decode, and reads on. */
  public LaneTables(Store store, Layout layout, Consumer<String> damage) {
    this.store = store;
    this.layout = layout;
    this.damage = damage;
  }

  /** Another partition's tables. */
  public LaneTables of(int partition) {
    return new LaneTables(store, layout.of(partition), damage);
  }

  public void put(Writes writes, Entry entry, Task task) {
    Bytes value = task.key().write(new ByteWriter().tag(VERSION).tag(task.state().code)).toBytes();
    writes.add(shelf(entry.lane()), new Change.Put(key(entry.lane(), entry.position()), value));
  }

  public void delete(Writes writes, LaneKey lane, Position position) {
    writes.add(shelf(lane), new Change.Delete(key(lane, position)));
  }

  public void deleteBefore(Writes writes, LaneKey lane, Position floor) {
    writes.add(shelf(lane), new Change.DeleteRange(key(lane, Position.START), key(lane, floor)));
  }

  public CompletableFuture<Page> scan(LaneKey lane, Position from, int limit) {
    return store
        .scan(shelf(lane), key(lane, from), key(lane, Position.END), limit)
        .thenApply(rows -> page(lane, rows, limit));
  }

  /** Those of the entries that are not stored. */
  public CompletableFuture<Set<Entry>> absent(List<Entry> entries) {
    Map<Shelf, List<Bytes>> shelves = new LinkedHashMap<>();
    Map<Bytes, Entry> absent = new HashMap<>();
    for (Entry entry : entries) {
      Bytes key = key(entry.lane(), entry.position());
      shelves.computeIfAbsent(shelf(entry.lane()), shelf -> new ArrayList<>()).add(key);
      absent.put(key, entry);
    }
    return Futures.each(shelves.entrySet(), shelf -> store.get(shelf.getKey(), shelf.getValue()))
        .thenApply(
            found -> {
              found.forEach(rows -> rows.forEach(row -> absent.remove(row.key())));
              return Set.copyOf(absent.values());
            });
  }

  public void putLine(Writes writes, LaneKey.Line line, LaneState state) {
    Bytes key = line.write(new ByteWriter()).toBytes();
    writes.add(
        headShelf(line),
        state.empty()
            ? new Change.Delete(key)
            : new Change.Put(key, state.write(new ByteWriter().tag(VERSION)).toBytes()));
  }

  /** The states of those lines that have tasks. */
  public CompletableFuture<Map<LaneKey, LaneState>> getLines(Collection<LaneKey.Line> lines) {
    Map<Shelf, List<Bytes>> keys = new LinkedHashMap<>();
    for (LaneKey.Line line : lines) {
      keys.computeIfAbsent(headShelf(line), shelf -> new ArrayList<>())
          .add(line.write(new ByteWriter()).toBytes());
    }
    return Futures.each(keys.entrySet(), shelf -> store.get(shelf.getKey(), shelf.getValue()))
        .thenApply(this::lines);
  }

  private Map<LaneKey, LaneState> lines(List<List<Row>> shelves) {
    Map<LaneKey, LaneState> states = new HashMap<>();
    for (List<Row> rows : shelves) {
      for (Row row : rows) {
        LaneKey line = LaneKey.read(new ByteReader(row.key()));
        try {
          states.put(line, LaneState.read(new ByteReader(row.value()).version(VERSION)));
        } catch (MalformedException e) {
          states.put(line, LaneState.UNKNOWN);
          damage.accept("the head of " + line + " cannot be decoded: " + e.getMessage());
        }
      }
    }
    return states;
  }

  private Page page(LaneKey lane, List<Row> rows, int limit) {
    List<Hint> hints = new ArrayList<>(rows.size());
    Position last = Position.START;
    for (Row row : rows) {
      ByteReader key = new ByteReader(row.key(), row.key().length() - POSITION_BYTES);
      last = new Position(key.sortable(), key.sortable());
      try {
        ByteReader value = new ByteReader(row.value()).version(VERSION);
        State state = value.oneOf(State.BY_CODE);
        hints.add(new Hint(last, TaskKey.read(value), state));
      } catch (MalformedException e) {
        damage.accept("an entry of " + lane + " cannot be decoded: " + e.getMessage());
      }
    }
    return new Page(hints, rows.size() < limit ? Position.END : last.successor());
  }

  private Shelf shelf(LaneKey lane) {
    if (lane instanceof LaneKey.Line line) {
      return layout.shelf(Table.LINES, line.orderingKey());
    }
    if (lane instanceof LaneKey.Watchers watchers) {
      return layout.shelf(Table.DUE, watchers.task().id());
    } else if (lane instanceof LaneKey.Tray tray) {
      return layout.shelf(Table.DUE, String.valueOf(tray.number()));
    }
    QueueKey queue = lane.listedQueue();
    return layout.shelf(
        Table.DUE, queue == null ? "" : queue.pool() + queue.tenant() + queue.type());
  }

  private Shelf headShelf(LaneKey.Line line) {
    return layout.shelf(Table.LINE_HEADS, line.orderingKey());
  }

  private static Bytes key(LaneKey lane, Position position) {
    return lane.write(new ByteWriter())
        .sortable(position.atMs())
        .sortable(position.serial())
        .toBytes();
  }
}
