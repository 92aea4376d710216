package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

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
   * Begins a hold, and gives the part that ends first.
   *
   * @param hold a name that no hold has had before
   * @param earlierTry tells the holds that the same caller has asked for. One that is whole is
   *     given in place of a new one.
   * @param ends how far each partition must first have read its topic
   */
  public CompletableFuture<BackupCall.Part> hold(
      String hold, Predicate<String> earlierTry, long forMs, Map<Integer, TopicPosition> ends) {
    return all(partition ->
            partitions.call(
                partition, ends.get(partition), new BackupCall(BackupCall.Verb.LOOK, hold, 0)))
        .thenCompose(
            parts -> {
              List<BackupCall.Part> held =
                  parts.stream().filter(part -> !part.hold().isEmpty()).toList();
              for (BackupCall.Part part : held) {
                if (!earlierTry.test(part.hold())) {
                  throw new NotHeldException(
                      "another backup holds until " + Times.format(part.untilMs()));
                }
              }
              if (parts.stream()
                  .allMatch(
                      part -> !part.hold().isEmpty() && part.hold().equals(parts.get(0).hold()))) {
                return completedFuture(firstToEnd(parts));
              }
              // What an earlier try has left is no part of this cut.
              return Futures.each(
                      held.stream().map(BackupCall.Part::hold).distinct().toList(),
                      left -> all(BackupCall.Verb.END, left))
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
                        return firstToEnd(begun);
                      })
                  .exceptionallyCompose(
                      error -> release(hold).thenCompose(done -> failedFuture(error)));
            });
  }

  /**
   * Ends a hold, or with an empty name, whichever there is. It gives its name, and fails unless it
   * has held throughout.
   */
  public CompletableFuture<String> end(String named) {
    return all(BackupCall.Verb.LOOK, named)
        .thenCompose(
            parts ->
                release(named)
                    .thenApply(
                        released -> {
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
                          return hold;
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
    return Futures.each(partitions.all(), call);
  }

  private static BackupCall.Part firstToEnd(List<BackupCall.Part> parts) {
    return parts.stream().min(Comparator.comparingLong(BackupCall.Part::untilMs)).orElseThrow();
  }
}
