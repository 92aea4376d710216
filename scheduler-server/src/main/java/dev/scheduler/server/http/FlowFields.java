package dev.scheduler.server.http;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Wait;
import dev.scheduler.core.query.FlowCall;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a task's reply says of its part in flows. A viewer gets none of its handler's values. */
record FlowFields(
    @JsonInclude(NON_EMPTY) List<Ref> after,
    @JsonInclude(NON_NULL) @Nullable Ref parent,
    @JsonInclude(NON_NULL) @Nullable Counts children,
    @JsonInclude(NON_NULL) @Nullable Waiting waiting,
    @JsonInclude(NON_NULL) @Nullable Map<String, Bytes> steps,
    @JsonInclude(NON_NULL) @Nullable Bytes progress,
    @JsonInclude(NON_EMPTY) Map<String, Bytes> signals,
    @JsonInclude(NON_EMPTY) List<String> inputs) {
  /** Another task of the same tenant. */
  record Ref(String id, @Nullable String orderingKey) {
    static Ref of(TaskKey key) {
      return new Ref(key.id(), TaskJson.orNull(key.orderingKey()));
    }
  }

  record Counts(int total, int succeeded, int failed) {}

  @JsonInclude(NON_EMPTY)
  record Waiting(String step, String since, @Nullable String until, List<String> signals) {
    static Waiting of(Wait wait) {
      return new Waiting(
          wait.step(),
          TaskJson.time(wait.sinceMs()),
          wait.untilMs() == null ? null : TaskJson.time(wait.untilMs()),
          wait.signals());
    }
  }

  static FlowFields of(Task task, FlowCall.Members children, boolean redacted) {
    FlowState flow = task.flowOrNone();
    return new FlowFields(
        task.spec().after().stream().map(Ref::of).toList(),
        flow.parent() == null ? null : Ref.of(flow.parent().key()),
        children.gathering() == null
            ? null
            : new Counts(children.gathering().size(), children.succeeded(), children.failed()),
        flow.waiting() == null ? null : Waiting.of(flow.waiting()),
        redacted ? null : flow.steps(),
        redacted ? null : flow.progress(),
        redacted ? Map.of() : flow.signals(),
        flow.gatherings().stream().map(Gathering::step).toList());
  }
}
