package dev.scheduler.bench.ours;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Many workers on one thread, each of which polls, reports what it got, and polls again. A thousand
 * of the SDK's would bring 5,000 threads to one machine, and the run would measure their switching.
 */
final class Swarm implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS);

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).executor(Runnable::run).build();
  private final URI polls;
  private final URI results;
  private final int slots;
  private final Tally tally;
  private final List<String> names;
  private volatile boolean closed;

  Swarm(String url, Staff staff, Tally tally) {
    polls = URI.create(url + "/v1/pools/default/poll");
    results = URI.create(url + "/v1/results");
    slots = staff.slots();
    this.tally = tally;
    names = Stream.generate(() -> UUID.randomUUID().toString()).limit(staff.workers()).toList();
    names.forEach(this::poll);
  }

  @Override
  public void close() {
    closed = true;
    names.stream()
        .map(name -> post(polls, Map.of("worker", name, "leaving", true, "sequence", 1)))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private void poll(String name) {
    call(
        polls,
        Map.of("worker", name, "slots", slots, "sequence", 0),
        reply -> {
          List<String> tokens = new ArrayList<>();
          for (JsonNode task : reply.path("tasks")) {
            tally.started(task.path("payload").toString().getBytes(UTF_8));
            tokens.add(task.path("token").asText());
          }
          report(name, tokens);
        });
  }

  private void report(String name, List<String> tokens) {
    if (tokens.isEmpty()) {
      poll(name);
      return;
    }
    call(
        results,
        Map.of(
            "results",
            tokens.stream().map(token -> Map.of("token", token, "outcome", "succeeded")).toList()),
        reply -> {
          List<String> again = new ArrayList<>();
          for (JsonNode result : reply.path("results")) {
            switch (result.path("status").asText()) {
              case "accepted" -> tally.accepted();
              case "unavailable" -> again.add(result.path("token").asText());
              default -> {}
            }
          }
          report(name, again);
        });
  }

  /** Repeats the call until it is answered. */
  private void call(URI route, Map<String, ?> body, Consumer<JsonNode> then) {
    if (closed) {
      return;
    }
    var unused =
        post(route, body)
            .whenComplete(
                (reply, error) -> {
                  if (error == null && reply.statusCode() == 200) {
                    then.accept(read(reply.body()));
                  } else {
                    LATER.execute(() -> call(route, body, then));
                  }
                });
  }

  private CompletableFuture<HttpResponse<String>> post(URI route, Map<String, ?> body) {
    return http.sendAsync(
        HttpRequest.newBuilder(route)
            .POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString()))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static JsonNode read(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
