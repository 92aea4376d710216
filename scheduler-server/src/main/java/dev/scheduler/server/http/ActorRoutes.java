package dev.scheduler.server.http;

import dev.scheduler.core.diagnosis.ActorMessage;
import dev.scheduler.core.diagnosis.ActorState;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.wire.Question;
import dev.scheduler.server.access.Need;
import dev.scheduler.server.oncall.Monitor;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Shows every instance's actors, their recent messages, and the busiest threads. */
record ActorRoutes(Monitor monitor, Clock clock) {
  record MessagePage(List<MessageJson> messages, @Nullable String cursor) {}

  record MessageJson(
      String at,
      String instance,
      String actor,
      String message,
      long mailboxWaitMicros,
      long handlingMicros,
      @Nullable String task,
      @Nullable String tenant,
      int tasks) {
    static MessageJson of(ActorMessage one) {
      return new MessageJson(
          Times.format(one.atMs()),
          one.instance(),
          one.actor(),
          one.message(),
          one.waitMicros(),
          one.handleMicros(),
          one.tasks().isEmpty() ? null : one.tasks().get(0).id(),
          one.tasks().isEmpty() ? null : one.tasks().get(0).tenant(),
          one.taskCount());
    }
  }

  List<Route> routes() {
    return List.of(
        new Route(
            Need.OBSERVE,
            "GET",
            "/v1/traces/actors",
            List.of("task", "actor", "since", "limit", "cursor"),
            this::messages),
        Route.of(Need.OBSERVE, "GET", "/v1/actors", exchange -> tree()),
        Route.of(Need.OBSERVE, "GET", "/v1/threads", exchange -> threads()));
  }

  private CompletableFuture<Reply> messages(Exchange exchange) {
    int limit = Paging.limit(exchange);
    Map<String, String> query = exchange.query();
    return monitor
        .askAll(
            new Question.Messages(
                query.getOrDefault("task", ""),
                query.getOrDefault("actor", ""),
                Filters.since(query, 0, clock.millis()),
                limit))
        .thenApply(
            all ->
                all.stream()
                    .flatMap(List::stream)
                    .sorted(Comparator.comparingLong(one -> -one.atMs()))
                    .limit(limit)
                    .map(MessageJson::of)
                    .toList())
        // There is no cursor, since messages are replaced too fast for a second page to follow.
        .thenApply(messages -> Reply.json(200, new MessagePage(messages, null)));
  }

  private CompletableFuture<Reply> tree() {
    return monitor
        .askAll(new Question.Tree())
        .thenApply(
            all ->
                all.stream()
                    .flatMap(List::stream)
                    .sorted(
                        Comparator.comparing(ActorState::instance).thenComparing(ActorState::path))
                    .toList())
        .thenApply(actors -> Reply.json(200, Map.of("actors", actors)));
  }

  private CompletableFuture<Reply> threads() {
    return monitor
        .askAll(new Question.Threads())
        .thenApply(
            all -> Reply.json(200, Map.of("threads", all.stream().flatMap(List::stream).toList())));
  }
}
