package dev.scheduler.server.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.pool.PoolTables;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.query.BackupCall;
import dev.scheduler.core.query.Backups;
import dev.scheduler.server.access.Need;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The hold during which the keyspace may be copied.
 *
 * <p>Settings are stored twice, by the registry and in {@code settings}, and a hold stops neither.
 * A change could so reach only one table of the copy. The hold's id therefore ends with the
 * settings' versions and the number of partitions, which must be the same at its end.
 */
record BackupRoutes(Directory directory, Store store, Deeds deeds) {
  private static final String PATH = "/v1/backup/hold";

  record Asked(@JsonProperty("for") @Nullable String length, @Nullable String name) {}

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
    String given = requireNonNullElse(asked.name(), "");
    String name =
        (given.isEmpty()
                ? UUID.randomUUID().toString()
                : Problem.checking("name", () -> Names.checkName("name", given)))
            + "~";
    String prefix = name + Long.toHexString(ThreadLocalRandom.current().nextLong());
    return CaughtUp.ends(directory, exchange)
        .thenCompose(
            ends ->
                versions()
                    .thenCompose(
                        versions ->
                            new Backups(directory.partitions())
                                .hold(
                                    prefix + versions,
                                    other -> other.startsWith(name),
                                    forMs,
                                    ends)))
        .thenApply(part -> new Held(part.hold(), Times.format(part.untilMs())))
        .thenCompose(
            held ->
                deeds
                    .note(exchange, "backup", held.id(), "holds until " + held.until())
                    .thenApply(noted -> Reply.json(200, held)))
        .exceptionally(BackupRoutes::refusal);
  }

  private CompletableFuture<Reply> end(Exchange exchange) {
    Problem.requireFormatTwo(directory.format(), "backups while running");
    String id = exchange.query().getOrDefault("id", "");
    return versions()
        .thenCompose(
            versions ->
                new Backups(directory.partitions())
                    .end(id)
                    .thenApply(
                        hold -> {
                          if (!hold.endsWith(versions)) {
                            throw new Problem(
                                409,
                                "a pool's or a tenant's settings changed during the hold, or the partitions grew, so a copy is not safe; make another");
                          }
                          return hold;
                        }))
        .thenCompose(
            hold -> deeds.note(exchange, "backup", hold, "ended a hold that had held throughout"))
        .thenApply(noted -> Reply.json(200, Map.of("held", true)))
        .exceptionally(BackupRoutes::refusal);
  }

  private CompletableFuture<String> versions() {
    return directory
        .tenants()
        .refresh(store)
        .thenCompose(done -> PoolTables.sumOfVersions(store))
        .thenCombine(
            directory.growth().refresh(store),
            (pools, growth) -> {
              if (growth.switching()) {
                throw new Problem(
                    503, "the partitions are being split, which takes a moment; try again");
              }
              return "~" + (pools + directory.tenants().rules().version() + growth.count());
            });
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
