package dev.scheduler.core.partition.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Writes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Becomes a partition's owner and rebuilds its state (rule 9). */
public final class Takeover {
  /**
   * What the new owner goes on from.
   *
   * @param garbage the shelves that its first snapshot makes needless
   * @param leftover the shelves that the last owner's snapshot made needless
   * @param deletes makes the deletes that were to follow that snapshot
   */
  public record Recovered(
      long epoch,
      long stamp,
      long snapshotSerial,
      long logBytes,
      List<Shelf> garbage,
      List<Shelf> leftover,
      Supplier<CompletableFuture<Void>> deletes) {}

  /** A row is at most about 5 MB, and Cassandra sends no message over 128 MiB. */
  private static final int COMMITS_PER_READ = 16;

  private final Store store;
  private final int partition;
  private final long epoch;
  private final Replay replay;
  private final List<Shelf> garbage = new ArrayList<>();
  private final List<Shelf> leftover = new ArrayList<>();

  private long snapshotStamp;

  private Takeover(Store store, PartitionState state, long epoch) {
    this.store = store;
    this.partition = state.partition();
    this.epoch = epoch;
    this.replay = new Replay(state);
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
              Writes deletes = replay.deletes;
              long deletesStamp = snapshotStamp;
              Store owned = store;
              return new Recovered(
                  epoch,
                  replay.stamp,
                  replay.snapshotSerial,
                  replay.logBytes,
                  garbage,
                  leftover,
                  () -> deletes.send(owned, deletesStamp));
            });
  }

  private LogPosition load(Snapshot snapshot) {
    if (snapshot.next().epoch() >= epoch) {
      throw new FencedException(partition, epoch, snapshot.next().epoch());
    }
    replay.snapshot(snapshot.body(), snapshot.stamp());
    snapshotStamp = snapshot.stamp();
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
              Pieces.join(commits).forEach(replay::commit);
              for (LogPosition at = start;
                  at.index() <= start.index() + commits.size();
                  at = at.startOfNextSegment()) {
                garbage.add(at.segment(partition));
              }
              return replayFrom(new LogPosition(start.epoch() + 1, 0));
            });
  }

  /**
   * Gives exactly the commits that the seal counts. They may differ from those seen, since another
   * owner may have sealed the epoch first, before or after a late append landed.
   */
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

  /** Most logs are short, so one read goes alone. After it, each segment's reads go together. */
  private CompletableFuture<List<Bytes>> readToGap(LogPosition from, List<Bytes> commits) {
    long segmentEnd = from.startOfNextSegment().index();
    long end =
        commits.isEmpty() ? Math.min(segmentEnd, from.index() + COMMITS_PER_READ) : segmentEnd;
    List<Long> starts =
        Stream.iterate(from.index(), index -> index < end, index -> index + COMMITS_PER_READ)
            .toList();
    return Futures.each(
            starts,
            start ->
                store.scan(
                    from.segment(partition),
                    new LogPosition(from.epoch(), start).key(),
                    new LogPosition(from.epoch(), Math.min(end, start + COMMITS_PER_READ)).key(),
                    COMMITS_PER_READ))
        .thenCompose(
            pages -> {
              LogPosition expected = from;
              for (Row row : pages.stream().flatMap(List::stream).toList()) {
                if (!row.key().equals(expected.key())) {
                  break;
                }
                commits.add(row.value());
                expected = expected.next();
              }
              return expected.index() == end
                  ? readToGap(expected, commits)
                  : completedFuture(commits);
            });
  }
}
