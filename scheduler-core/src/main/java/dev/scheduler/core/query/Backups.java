package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Takes all partitions into a backup's hold and out of it. */
public record Backups(Partitions partitions) {
  /** A checkpoint under load may outlast one call's patience. */
  private static final int BEGIN_TRIES = 2;

  /** The hold cannot be had, or has not held. The message says why. */
  public static final class NotHeldException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotHeldException(String why) {
      super(why, null, false, false);
    }
  }

  /** The hold could not begin, and another try may work. */
  public static final class NotBegunException extends RuntimeException {
    private static final long serialVersionUID = 1;

    NotBegunException() {
      super(
          "a partition moved or was too slow while the hold began, or another backup began too; try again",
          null,
          false,
          false);
    }
  }

  /**
   * Holds, and gives the time at which that ends. A repeat changes nothing.
   *
   * @param ends how far each partition must first have read its topic
   */
  public CompletableFuture<Long> hold(String hold, long forMs, Map<Integer, TopicPosition> ends) {
    return all(partition ->
            partitions.call(
                partition, ends.get(partition), new BackupCall(BackupCall.Verb.LOOK, hold, 0)))
        .thenCompose(
            parts -> {
              if (parts.stream().allMatch(part -> part.hold().equals(hold))) {
                return completedFuture(until(parts));
              }
              for (BackupCall.Part part : parts) {
                if (!part.hold().isEmpty() && !part.hold().equals(hold)) {
                  throw new NotHeldException(
                      "another backup holds until " + Times.format(part.untilMs()));
                }
              }
              // What an earlier try has left is no part of this cut.
              return all(BackupCall.Verb.END, hold)
                  .thenCompose(done -> all(BackupCall.Verb.PREPARE, hold))
                  .thenCompose(
                      done ->
                          all(
                              partition ->
                                  begin(
                                      partition,
                                      new BackupCall(BackupCall.Verb.BEGIN, hold, forMs),
                                      BEGIN_TRIES)))
                  .thenApply(
                      begun -> {
                        if (!begun.stream().allMatch(part -> part.hold().equals(hold))) {
                          throw new NotBegunException();
                        }
                        return until(begun);
                      })
                  .exceptionallyCompose(
                      error -> release(hold).thenCompose(done -> failedFuture(error)));
            });
  }

  /**
   * Ends a hold, or with an empty name, whichever there is. It fails unless that has held
   * throughout.
   */
  public CompletableFuture<Void> end(String named) {
    return all(BackupCall.Verb.LOOK, named)
        .thenCompose(
            parts ->
                release(named)
                    .thenRun(
                        () -> {
                          String hold = named.isEmpty() ? parts.get(0).hold() : named;
                          for (int partition = 0; partition < parts.size(); partition++) {
                            BackupCall.Part part = parts.get(partition);
                            if (part.hold().isEmpty() || !part.hold().equals(hold)) {
                              throw new NotHeldException(
                                  "the hold has not held, so a copy is not safe: partition "
                                      + partition
                                      + (part.lastEnd().isEmpty()
                                          ? " is not in it"
                                          : " left its last hold because " + part.lastEnd()));
                            }
                          }
                        }));
  }

  /** A partition that does not hear of it ends its part when the time is up. */
  private CompletableFuture<Void> release(String hold) {
    return all(BackupCall.Verb.END, hold).handle((parts, error) -> null);
  }

  private CompletableFuture<BackupCall.Part> begin(int partition, BackupCall call, int tries) {
    return partitions
        .call(partition, null, call)
        .exceptionallyCompose(
            error -> tries > 1 ? begin(partition, call, tries - 1) : failedFuture(error));
  }

  private CompletableFuture<List<BackupCall.Part>> all(BackupCall.Verb verb, String hold) {
    return all(partition -> partitions.call(partition, null, new BackupCall(verb, hold, 0)));
  }

  private CompletableFuture<List<BackupCall.Part>> all(
      Function<Integer, CompletableFuture<BackupCall.Part>> call) {
    return Futures.each(IntStream.range(0, partitions.count()).boxed().toList(), call);
  }

  private static long until(List<BackupCall.Part> parts) {
    return parts.stream().mapToLong(BackupCall.Part::untilMs).min().orElseThrow();
  }
}
