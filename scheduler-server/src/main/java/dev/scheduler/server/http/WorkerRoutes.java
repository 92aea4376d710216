package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.wire.Question;
import dev.scheduler.server.access.Need;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The worker protocol: polls go to their pool, and results straight to their partitions. */
record WorkerRoutes(Directory directory, PoolGate gate) {
  List<Route> routes() {
    return List.of(
        Route.of(Need.POLL, "POST", "/v1/pools/{pool}/poll", this::poll),
        Route.of(Need.REPORT, "POST", "/v1/results", this::results));
  }

  private CompletableFuture<Reply> poll(Exchange exchange) {
    String pool = exchange.caller().requirePool(exchange.pool());
    WorkerBodies.PollBody body =
        JsonBody.read(exchange.body(), in -> WorkerBodies.readPoll(in, directory.count()));
    Problem overload = exchange.overload();
    if (overload != null && !body.poll().leaving()) {
      return heartbeat(pool, body.poll()).thenApply(heard -> overload.reply());
    }
    return gate.admit(Set.of(pool))
        .thenCompose(room -> directory.askPatiently(new Question.Polled(pool, body.poll())))
        .thenApply(
            reply -> {
              if (reply instanceof Poll.Work work) {
                return Reply.json(200, json -> writeWork(json, work, body.foreignTokens()));
              } else if (reply instanceof Poll.Full full) {
                return Reply.problem(
                    429,
                    "pool %s has as many workers as max-workers allows (%d)"
                        .formatted(pool, full.mostWorkers()));
              }
              return Reply.problem(
                  409,
                  "a poll with the higher sequence "
                      + ((Poll.Outdated) reply).latestSequence()
                      + " has been seen from this worker");
            });
  }

  /**
   * Keeps a refused worker's attempts alive (G7). With no slots, the reply that is dropped has no
   * tasks.
   */
  private CompletableFuture<?> heartbeat(String pool, Poll poll) {
    return poll.running().isEmpty()
        ? Futures.done()
        : gate.admit(Set.of(pool))
            .thenCompose(
                room ->
                    directory.ask(
                        new Question.Polled(
                            pool,
                            new Poll(
                                poll.worker(),
                                0,
                                poll.running(),
                                0,
                                poll.sequence(),
                                poll.types(),
                                false))));
  }

  private CompletableFuture<Reply> results(Exchange exchange) {
    List<WorkerBodies.Reported> results = JsonBody.read(exchange.body(), WorkerBodies::readResults);
    String[] statuses = new String[results.size()];
    Map<Integer, Share> shares = new HashMap<>();
    for (int i = 0; i < statuses.length; i++) {
      Token token = WorkerBodies.token(results.get(i).token(), directory.count());
      statuses[i] = token == null ? "stale" : "unavailable";
      if (token != null) {
        Share share =
            shares.computeIfAbsent(
                token.partition(), any -> new Share(new ArrayList<>(), new ArrayList<>()));
        share.indexes().add(i);
        share.results().add(new Call.Result(token, results.get(i).outcome()));
      }
    }
    return Futures.each(
            shares.entrySet(), share -> report(share.getKey(), share.getValue(), statuses))
        .thenApply(
            done ->
                Reply.json(
                    200,
                    json -> {
                      json.writeArrayFieldStart("results");
                      for (int i = 0; i < statuses.length; i++) {
                        json.writeStartObject();
                        json.writeStringField("token", results.get(i).token());
                        json.writeStringField("status", statuses[i]);
                        json.writeEndObject();
                      }
                      json.writeEndArray();
                    }));
  }

  /** One partition's results, and their places in the request. */
  private record Share(List<Integer> indexes, List<Call.Result> results) {}

  /**
   * A partition that does not answer leaves its results unavailable, and the others' as they are.
   */
  private CompletableFuture<Void> report(int partition, Share share, String[] statuses) {
    return directory
        .call(partition, null, new Call.Report(share.results()))
        .exceptionally(error -> List.of())
        .thenAccept(
            accepted -> {
              for (int i = 0; i < accepted.size(); i++) {
                statuses[share.indexes().get(i)] = accepted.get(i) ? "accepted" : "stale";
              }
            });
  }

  private static void writeWork(JsonGenerator json, Poll.Work work, List<String> foreignTokens)
      throws IOException {
    Reply.writeObjects(
        json,
        "tasks",
        work.tasks(),
        task -> {
          json.writeStringField("token", task.token().text());
          TaskJson.writeKey(json, task.token().key());
          json.writeStringField("type", task.type());
          Reply.writeRaw(json, "payload", task.payload());
          json.writeNumberField("attempt", task.attempt());
          json.writeStringField("runAt", Times.format(task.runAtMs()));
          json.writeStringField("deadline", TaskJson.time(task.deadlineMs()));
          json.writeStringField("traceparent", task.traceparent());
        });
    json.writeArrayFieldStart("cancel");
    for (String token :
        Stream.concat(work.cancel().stream().map(Token::text), foreignTokens.stream()).toList()) {
      json.writeString(token);
    }
    json.writeEndArray();
    json.writeBooleanField("retire", work.retire());
    json.writeStringField("lease", Durations.format(work.leaseMs()));
  }
}
