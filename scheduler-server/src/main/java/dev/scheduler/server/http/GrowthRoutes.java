package dev.scheduler.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.growth.Grower;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.server.access.Need;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Orders more partitions, and shows how far that has come.
 *
 * @param growTopic gives the topic at least so many partitions
 */
record GrowthRoutes(
    Directory directory,
    Grower grower,
    IntFunction<CompletableFuture<Void>> growTopic,
    Deeds deeds,
    Clock clock) {
  private static final String PATH = "/v1/cluster/growth";
  private static final int DEFAULT_RATE = 4_000;
  private static final int MOST_RATE = 1_000_000;

  /** Kafka's clients look for new partitions every five minutes by default. */
  private static final long DEFAULT_SETTLE_MS = Duration.ofSeconds(310).toMillis();

  private static final long LONGEST_SETTLE_MS = Duration.ofDays(7).toMillis();

  record Asked(@Nullable Integer partitions, @Nullable Integer rate, @Nullable String settle) {}

  record GrowthJson(
      int partitions,
      int target,
      String stage,
      @Nullable Integer percent,
      @Nullable String waitingFor,
      @Nullable String settledAt) {
    static GrowthJson of(Growth growth, @Nullable Integer percent, Grower.Obstacle obstacle) {
      boolean ordered = growth.stage() == Growth.Stage.STEADY && !growth.steady();
      return new GrowthJson(
          growth.count(),
          Math.max(growth.count(), growth.order().target()),
          (ordered ? Growth.Stage.COPYING : growth.stage()).label(),
          percent,
          obstacle == Grower.Obstacle.NONE ? null : obstacle.label(),
          obstacle == Grower.Obstacle.PRODUCERS
              ? Times.format(growth.order().settledAtMs())
              : null);
    }
  }

  List<Route> routes() {
    return List.of(
        Route.of(
            Need.OBSERVE,
            "GET",
            PATH,
            exchange -> grower.book().refresh(grower.store()).thenCompose(growth -> show(200))),
        Route.of(Need.ADMINISTER, "POST", PATH, this::order));
  }

  private CompletableFuture<Reply> order(Exchange exchange) {
    Problem.requireFormatTwo(directory.format(), "more partitions");
    Asked asked = JsonBody.read(exchange.body(), Asked.class);
    Problem.expect(asked.partitions() != null, "partitions", "given");
    int target = requireNonNull(asked.partitions());
    Integer rate = asked.rate();
    Problem.expect(
        rate == null || (rate > 0 && rate <= MOST_RATE),
        "rate",
        "from 1 to 1,000,000 tasks a second");
    String settle = requireNonNullElse(asked.settle(), "");
    Long settleMs =
        settle.isEmpty() ? null : Problem.checking("settle", () -> Durations.parseMs(settle));
    Problem.expect(settleMs == null || settleMs <= LONGEST_SETTLE_MS, "settle", "at most 7d");
    GrowthBook book = grower.book();
    return book.refresh(grower.store())
        .thenCompose(
            growth -> {
              check(growth, target);
              if (growth.steady() && target == growth.count()) {
                return show(200);
              }
              return growTopic
                  .apply(target)
                  .exceptionally(GrowthRoutes::refusal)
                  .thenCompose(
                      grown ->
                          book.order(grower.store(), order(growth.order(), target, rate, settleMs)))
                  .thenCompose(
                      ordered -> {
                        var unused = directory.tellAll(ordered);
                        return deeds.note(
                            exchange,
                            "growth-ordered",
                            "the service",
                            "to " + target + " partitions");
                      })
                  .thenCompose(noted -> show(202));
            });
  }

  /** A repeated order keeps what it does not name. */
  private Growth.Order order(
      Growth.Order last, int target, @Nullable Integer rate, @Nullable Long settleMs) {
    long nowMs = clock.millis();
    boolean repeat = last.target() == target;
    return new Growth.Order(
        target,
        requireNonNullElse(rate, repeat ? last.rate() : DEFAULT_RATE),
        settleMs != null
            ? nowMs + settleMs
            : repeat ? last.settledAtMs() : nowMs + DEFAULT_SETTLE_MS,
        Math.max(nowMs, last.givenAtMs() + 1));
  }

  private static void check(Growth growth, int target) {
    int least = Math.max(growth.count(), growth.order().target());
    if (target < least) {
      throw new Problem(
          409,
          "the service has %d partitions, or is growing to that many, and cannot shrink"
              .formatted(least));
    }
    Problem.expect(target <= Growth.MOST_PARTITIONS, "partitions", "at most 4,096");
    Problem.expect(
        target % least == 0 && Integer.bitCount(target / least) == 1,
        "partitions",
        "%d doubled once or more, such as %d or %d".formatted(least, 2 * least, 4 * least));
  }

  private CompletableFuture<Reply> show(int status) {
    return grower
        .look()
        .thenApply(
            progress -> GrowthJson.of(progress.growth(), progress.percent(), progress.obstacle()))
        .exceptionally(
            away -> GrowthJson.of(grower.book().current(), null, Grower.Obstacle.PARTITIONS))
        .thenApply(json -> Reply.json(status, json));
  }

  private static Void refusal(Throwable error) {
    Throwable cause = Futures.cause(error);
    throw cause instanceof SetupException
        ? new Problem(409, cause.getMessage() + "; nothing has changed")
        : new Problem(503, "Kafka did not answer (" + cause.getMessage() + "); try again");
  }
}
