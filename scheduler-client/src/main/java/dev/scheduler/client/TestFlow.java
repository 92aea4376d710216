package dev.scheduler.client;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps one task's steps, inputs and progress for a {@link TestAttempt}, as the service does. */
final class TestFlow implements FlowCalls {
  final Map<String, String> steps = Collections.synchronizedMap(new LinkedHashMap<>());
  final Map<String, List<String>> inputs = new LinkedHashMap<>();
  volatile @Nullable String progress;

  @Override
  public Status report(Attempt attempt, News news) {
    news.steps().forEach(steps::putIfAbsent);
    progress = news.progress() == null ? progress : news.progress();
    return Status.ACCEPTED;
  }

  @Override
  public String inputs(Attempt attempt, String step, @Nullable String cursor) {
    return "{\"inputs\":[" + String.join(",", inputs.getOrDefault(step, List.of())) + "]}";
  }
}
