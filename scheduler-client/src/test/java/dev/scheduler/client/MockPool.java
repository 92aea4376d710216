package dev.scheduler.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.MockService.Answer;
import dev.scheduler.client.MockService.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/** The service's side of the worker protocol, with replies that a test queues. */
public final class MockPool implements MockService.Script {
  public final List<JsonNode> polls = new CopyOnWriteArrayList<>();
  public final List<JsonNode> results = new CopyOnWriteArrayList<>();
  public volatile Function<JsonNode, String> status = result -> "accepted";
  public volatile String lease = "20s";
  public volatile boolean away;
  public volatile boolean elastic;
  public volatile Consumer<JsonNode> onPoll = poll -> {};
  private final List<String> replies = new ArrayList<>();
  private long newest;

  public static String task(String token) {
    return """
    {"token":"%s","id":"id-%s","tenant":"acme","type":"t","payload":{"n":1},"orderingKey":null,\
    "attempt":2,"runAt":"2030-01-01T00:00:00.000Z","deadline":"2030-01-01T01:00:00.000Z"}"""
        .formatted(token, token);
  }

  public void hand(String... tokens) {
    List<String> tasks = List.of(tokens).stream().map(MockPool::task).toList();
    reply("\"tasks\":[" + String.join(",", tasks) + "]");
  }

  public synchronized void reply(String fields) {
    replies.add(fields);
    notifyAll();
  }

  public JsonNode lastPoll() {
    return polls.get(polls.size() - 1);
  }

  public List<String> outcomes() {
    return results.stream()
        .map(result -> result.get("token").asText() + " " + result.get("outcome").asText())
        .toList();
  }

  @Override
  public Answer answer(Call call) throws InterruptedException {
    if (away) {
      return new Answer(503, "{\"detail\":\"away\"}");
    }
    return call.target().equals("/v1/results") ? report(call.json()) : poll(call.json());
  }

  private Answer report(JsonNode request) {
    List<String> statuses = new ArrayList<>();
    for (JsonNode result : request.get("results")) {
      results.add(result);
      statuses.add(
          "{\"token\":%s,\"status\":\"%s\"}".formatted(result.get("token"), status.apply(result)));
    }
    return new Answer(200, "{\"results\":[" + String.join(",", statuses) + "]}");
  }

  private synchronized Answer poll(JsonNode poll) throws InterruptedException {
    long sequence = poll.get("sequence").asLong();
    if (sequence < newest) {
      return new Answer(409, "{}");
    }
    newest = sequence;
    polls.add(poll);
    onPoll.accept(poll);
    notifyAll();
    long waitMillis = Long.parseLong(poll.get("wait").asText().replace("ms", ""));
    long until = System.currentTimeMillis() + waitMillis;
    for (long left = waitMillis; replies.isEmpty() && newest == sequence && left > 0; ) {
      wait(left);
      left = until - System.currentTimeMillis();
    }
    String fields = replies.isEmpty() || newest != sequence ? "\"tasks\":[]" : replies.remove(0);
    return new Answer(
        200,
        "{"
            + fields
            + ",\"elastic\":"
            + elastic
            + ",\"later\":{\"a\":[1]},\"lease\":\""
            + lease
            + "\"}");
  }
}
