package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the service in a {@link TestAttempt}: it keeps one task's steps, and ends its
 * waits.
 */
final class TestFlow implements FlowCalls {
  final Map<String, String> steps = new LinkedHashMap<>();
  final Map<String, String> signals = new LinkedHashMap<>();
  final Map<String, List<String>> inputs = new LinkedHashMap<>();
  @Nullable String progress;

  @Override
  public synchronized Status report(Attempt attempt, News news) {
    news.steps().forEach(steps::putIfAbsent);
    progress = news.progress() == null ? progress : news.progress();
    return Status.ACCEPTED;
  }

  @Override
  public String inputs(Attempt attempt, String step, @Nullable String cursor) {
    return "{\"inputs\":[" + String.join(",", inputs.getOrDefault(step, List.of())) + "]}";
  }

  void addInput(String step, String id, boolean succeeded, String result, @Nullable String error) {
    byte[] input =
        Json.object(
            json -> {
              json.writeStringField("id", id);
              json.writeStringField("state", succeeded ? "succeeded" : "dead");
              json.writeFieldName("result");
              json.writeRawValue(result);
              json.writeStringField("error", error);
            });
    inputs.computeIfAbsent(step, any -> new ArrayList<>()).add(new String(input, UTF_8));
  }

  /**
   * Ends a wait as the service would, with a clock that skips. Returns false if it is for a signal
   * that has not been given, and has no time.
   *
   * @param runChild runs a child's record to its end, under an id
   */
  boolean end(String parent, String waitJson, BiFunction<String, String, Result> runChild) {
    Map<String, String> wait = Json.fields(waitJson);
    String step = requireNonNull(Json.string(wait, "step"));
    List<String> named =
        Json.items(wait.getOrDefault("signals", "[]")).stream().map(Json::unquote).toList();
    Optional<String> signal = signals.keySet().stream().filter(named::contains).findFirst();
    if (wait.containsKey("children")) {
      steps.put(step, gather(parent, step, Json.items(wait.get("children")), runChild));
    } else if (signal.isPresent()) {
      steps.put(
          step,
          "{\"by\":\"signal\",\"signal\":%s,\"payload\":%s}"
              .formatted(Json.quote(signal.get()), signals.get(signal.get())));
    } else if (wait.containsKey("for") || wait.containsKey("until")) {
      steps.put(step, "{\"by\":\"time\"}");
    }
    return steps.containsKey(step);
  }

  private String gather(
      String parent,
      String step,
      List<String> children,
      BiFunction<String, String, Result> runChild) {
    inputs.put(step, new ArrayList<>());
    int succeeded = 0;
    for (int index = 0; index < children.size(); index++) {
      String id =
          requireNonNullElse(
              Json.string(Json.fields(children.get(index)), "id"),
              parent + "." + step + "." + index);
      Result result = runChild.apply(children.get(index), id);
      if (result.outcome() == Outcome.SUSPENDED) {
        throw new IllegalStateException("child " + id + " waits for a signal, with no time");
      }
      boolean good = result.outcome() == Outcome.SUCCEEDED;
      succeeded += good ? 1 : 0;
      addInput(step, id, good, result.json().orElse("null"), result.error().orElse(null));
    }
    return "{\"by\":\"tasks\",\"succeeded\":%s,\"failed\":%s}"
        .formatted(succeeded, children.size() - succeeded);
  }
}
