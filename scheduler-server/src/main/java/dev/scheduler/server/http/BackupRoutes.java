package dev.scheduler.server.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.BackupCall;
import dev.scheduler.core.query.Backups;
import dev.scheduler.server.access.Need;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The hold during which the keyspace may be copied. */
record BackupRoutes(Directory directory, Deeds deeds) {
  private static final String PATH = "/v1/backup/hold";

  record Asked(@JsonProperty("for") @Nullable String length, @Nullable String id) {}

  record Held(String id, String until) {}

  List<Route> routes() {
    return List.of(
        new Route(Need.ADMINISTER, "POST", PATH, List.of(), this::hold),
        new Route(Need.ADMINISTER, "DELETE", PATH, List.of("id"), this::end));
  }

  private CompletableFuture<Reply> hold(Exchange exchange) {
    Problem.requireFormatTwo(directory.format(), "backups while running");
    Asked asked = JsonBody.read(exchange.body(), Asked.class);
    String length = requireNonNullElse(asked.length(), "");
    Problem.expect(!length.isEmpty(), "for", "given, such as 5m");
    long forMs = Problem.checking("for", () -> Durations.parseMs(length));
    Problem.expect(forMs > 0 && forMs <= BackupCall.LONGEST_MS, "for", "above 0 and at most 15m");
    String given = requireNonNullElse(asked.id(), "");
    String id =
        given.isEmpty()
            ? UUID.randomUUID().toString()
            : Problem.checking("id", () -> Names.checkName("id", given));
    return CaughtUp.ends(directory, exchange)
        .thenCompose(ends -> new Backups(directory).hold(id, forMs, ends))
        .thenCompose(
            untilMs ->
                deeds
                    .note(exchange, "backup", id, "holds until " + Times.format(untilMs))
                    .thenApply(noted -> Reply.json(200, new Held(id, Times.format(untilMs)))))
        .exceptionally(BackupRoutes::refusal);
  }

  private CompletableFuture<Reply> end(Exchange exchange) {
    Problem.requireFormatTwo(directory.format(), "backups while running");
    String id = exchange.query().getOrDefault("id", "");
    return new Backups(directory)
        .end(id)
        .thenCompose(
            done -> deeds.note(exchange, "backup", id, "ended a hold that had held throughout"))
        .thenApply(noted -> Reply.json(200, Map.of("held", true)))
        .exceptionally(BackupRoutes::refusal);
  }

  private static Reply refusal(Throwable error) {
    Throwable cause = Futures.cause(error);
    if (cause instanceof Backups.NotHeldException || cause instanceof Backups.NotBegunException) {
      return Reply.problem(
          cause instanceof Backups.NotHeldException ? 409 : 503,
          String.valueOf(cause.getMessage()));
    }
    throw new CompletionException(cause);
  }
}
