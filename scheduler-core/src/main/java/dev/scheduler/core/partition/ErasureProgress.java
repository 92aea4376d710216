package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * How far a partition has come with erasing. It is stored, so a takeover goes on from here.
 *
 * @param batch the erasures that this walk is for, each with the time that it began
 * @param done those of earlier walks
 * @param shelf a bucket of tasks, or a shelf of finished pages
 * @param key where to go on in that, or empty for its start
 */
record ErasureProgress(
    Map<String, Long> batch, Map<String, Long> done, Stage stage, long shelf, Bytes key) {
  static final ErasureProgress NONE =
      new ErasureProgress(Map.of(), Map.of(), Stage.IDLE, 0, Bytes.EMPTY);

  private static final int VERSION = 1;

  /** Their names are stored. */
  enum Stage {
    IDLE,
    /** Walks the stored tasks, schedules and notes. */
    TASKS,
    /** Waits until the log and the snapshot have nothing left. */
    LOG,
    /** Walks the finished pages. */
    PAGES
  }

  static ErasureProgress read(Bytes bytes) {
    ByteReader in = new ByteReader(bytes).version(VERSION);
    return new ErasureProgress(
        erasures(in), erasures(in), Stage.valueOf(in.text()), in.number(), in.bytes());
  }

  Bytes bytes() {
    ByteWriter out = new ByteWriter().tag(VERSION);
    Stream.of(batch, done)
        .forEach(
            erasures ->
                out.list(
                    List.copyOf(erasures.entrySet()),
                    (erasure, to) -> to.text(erasure.getKey()).number(erasure.getValue())));
    return out.text(stage.name()).number(shelf).bytes(key).toBytes();
  }

  /** Begins a walk for those of the running erasures that are not done, if there are any. */
  ErasureProgress begin(Map<String, Long> running) {
    Map<String, Long> left = new TreeMap<>(running);
    left.entrySet().removeAll(done.entrySet());
    Map<String, Long> kept = new TreeMap<>(done);
    kept.entrySet().retainAll(running.entrySet());
    return left.isEmpty() ? this : new ErasureProgress(left, kept, Stage.TASKS, 0, Bytes.EMPTY);
  }

  ErasureProgress at(Stage next, long nextShelf, Bytes nextKey) {
    return new ErasureProgress(batch, done, next, nextShelf, nextKey);
  }

  ErasureProgress finish() {
    Map<String, Long> all = new TreeMap<>(done);
    all.putAll(batch);
    return new ErasureProgress(Map.of(), all, Stage.IDLE, 0, Bytes.EMPTY);
  }

  private static Map<String, Long> erasures(ByteReader in) {
    Map<String, Long> erasures = new TreeMap<>();
    in.list(from -> Map.entry(from.text(), from.number()))
        .forEach(erasure -> erasures.put(erasure.getKey(), erasure.getValue()));
    return erasures;
  }
}
