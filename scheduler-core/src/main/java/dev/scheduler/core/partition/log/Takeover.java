package dev.scheduler.core.partition.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Becomes a partition's owner and rebuilds its state (rule 9). */
public final class Takeover {
  /**
   * What the new owner goes on from.
   *
   * @param garbage the shelves that its first snapshot makes needless
   * @param leftover those that the last owner's snapshot did
   */
  public record Recovered(
      long epoch,
      long stamp,
      long snapshotSerial,
      long logBytes,
      List<Shelf> garbage,
      List<Shelf> leftover) {}

  private final Store store;
  private final int partition;
  private final long epoch;
  private final LogCodec.Replay replay;
  private final List<Shelf> garbage = new ArrayList<>();
  private final List<Shelf> leftover = new ArrayList<>();

  private Takeover(Store store, PartitionState state, long epoch) {
    this.store = store;
    this.partition = state.partition();
    this.epoch = epoch;
    this.replay = new LogCodec.Replay(state);
  }

  /** Fills an empty state. The owner may serve only after its first fenced commit. */
  public static CompletableFuture<Recovered> run(Store store, PartitionState state, String owner) {
    return store
        .claim(state.partition(), owner)
        .thenCompose(epoch -> new Takeover(store, state, epoch).recover());
  }

  private CompletableFuture<Recovered> recover() {
    return Snapshot.read(store, partition)
        .thenCompose(snapshot -> replayFrom(snapshot.map(this::load).orElse(LogPosition.FIRST)))
        .thenApply(
            done -> {
              replay.finish();
              return new Recovered(
                  epoch, replay.stamp, replay.snapshotSerial, replay.logBytes, garbage, leftover);
            });
  }

  private LogPosition load(Snapshot snapshot) {
    if (snapshot.next().epoch() >= epoch) {
      throw new FencedException(partition, epoch, snapshot.next().epoch());
    }
    replay.snapshot(snapshot.body(), snapshot.stamp());
    garbage.addAll(snapshot.shelves(partition));
    leftover.addAll(snapshot.garbage());
    return snapshot.next();
  }

  /** Seals and replays each earlier epoch in turn. */
  private CompletableFuture<Void> replayFrom(LogPosition start) {
    if (start.epoch() == epoch) {
      return Futures.done();
    }
    return readToGap(start, new ArrayList<>())
        .thenCompose(
            commits ->
                store
                    .seal(partition, start.epoch(), start.index() + commits.size())
                    .thenCompose(length -> obey(start, commits, length - start.index())))
        .thenCompose(
            commits -> {
              commits.forEach(replay::commit);
              for (LogPosition at = start;
                  at.index() <= start.index() + commits.size();
                  at = at.startOfNextSegment()) {
                garbage.add(at.segment(partition));
              }
              return replayFrom(new LogPosition(start.epoch() + 1, 0));
            });
  }

  /** Another owner may have sealed the epoch first, before or after a late append landed. */
  private CompletableFuture<List<Bytes>> obey(LogPosition start, List<Bytes> seen, long sealed) {
    CompletableFuture<List<Bytes>> reread =
        sealed > seen.size() ? readToGap(start, new ArrayList<>()) : completedFuture(seen);
    return reread.thenApply(
        commits -> {
          if (sealed < 0 || sealed > commits.size()) {
            throw new MalformedException(
                "the log of epoch " + start.epoch() + " does not match its seal");
          }
          return commits.subList(0, (int) sealed);
        });
  }

  private CompletableFuture<List<Bytes>> readToGap(LogPosition from, List<Bytes> commits) {
    LogPosition end = from.startOfNextSegment();
    return store
        .scan(from.segment(partition), from.key(), end.key(), LogPosition.SEGMENT_COMMITS)
        .thenCompose(
            rows -> {
              LogPosition expected = from;
              for (Row row : rows) {
                if (!row.key().equals(expected.key())) {
                  break;
                }
                commits.add(row.value());
                expected = expected.next();
              }
              return expected.equals(end) ? readToGap(end, commits) : completedFuture(commits);
            });
  }
}
