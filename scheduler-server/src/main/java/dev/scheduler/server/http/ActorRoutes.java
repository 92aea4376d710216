package dev.scheduler.server.http;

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

/** Shows every instance's actors, their recent messages, and the busiest threads. */
record ActorRoutes(Monitor monitor, Clock clock) {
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
                Reply.json(
                    200,
                    json -> {
                      Reply.writeObjects(
                          json,
                          "messages",
                          all.stream()
                              .flatMap(List::stream)
                              .sorted(Comparator.comparingLong(one -> -one.atMs()))
                              .limit(limit)
                              .toList(),
                          one -> {
                            json.writeStringField("at", Times.format(one.atMs()));
                            json.writeStringField("instance", one.instance());
                            json.writeStringField("actor", one.actor());
                            json.writeStringField("message", one.message());
                            json.writeNumberField("mailboxWaitMicros", one.waitMicros());
                            json.writeNumberField("handlingMicros", one.handleMicros());
                            json.writeStringField(
                                "task", one.tasks().isEmpty() ? null : one.tasks().get(0).id());
                            json.writeStringField(
                                "tenant",
                                one.tasks().isEmpty() ? null : one.tasks().get(0).tenant());
                            json.writeNumberField("tasks", one.taskCount());
                          });
                      // The record moves on too fast for a second page to follow the first.
                      Paging.writeCursor(json, null);
                    }));
  }

  private CompletableFuture<Reply> tree() {
    return monitor
        .askAll(new Question.Tree())
        .thenApply(
            all ->
                Reply.json(
                    200,
                    json ->
                        Reply.writeObjects(
                            json,
                            "actors",
                            all.stream()
                                .flatMap(List::stream)
                                .sorted(
                                    Comparator.comparing(ActorState::instance)
                                        .thenComparing(ActorState::path))
                                .toList(),
                            actor -> {
                              json.writeStringField("instance", actor.instance());
                              json.writeStringField("path", actor.path());
                              json.writeNumberField("mailbox", actor.mailbox());
                              json.writeNumberField("handled", actor.handled());
                              json.writeNumberField("busyMicros", actor.busyMicros());
                            })));
  }

  private CompletableFuture<Reply> threads() {
    return monitor
        .askAll(new Question.Threads())
        .thenApply(
            all ->
                Reply.json(
                    200,
                    json ->
                        Reply.writeObjects(
                            json,
                            "threads",
                            all.stream().flatMap(List::stream).toList(),
                            thread -> {
                              json.writeStringField("instance", thread.instance());
                              json.writeStringField("name", thread.name());
                              json.writeStringField("state", thread.state());
                              json.writeNumberField("cpuPercent", thread.cpuPercent());
                              json.writeFieldName("stack");
                              json.writeArray(
                                  thread.stack().toArray(String[]::new), 0, thread.stack().size());
                            })));
  }
}
