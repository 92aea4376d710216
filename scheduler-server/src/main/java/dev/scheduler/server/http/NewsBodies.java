package dev.scheduler.server.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.DeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the steps, progress and wait of a result. Whatever is wrong with them becomes the cause of
 * that task's death, and spoils no other result of the call.
 */
final class NewsBodies {
  @BodyFields.OnlyOnce
  @BodyValues.BlankIsAbsent
  record WaitJson(
      @Nullable String step,
      @Nullable List<Bytes> children,
      @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
          @Nullable List<String> signals,
      @JsonProperty("for") @Nullable Duration length,
      @Nullable String until) {}

  private NewsBodies() {}

  /** Null if the result takes no part in a flow. */
  static @Nullable News read(
      WorkerBodies.ResultJson given, Event event, String tenant, Caller caller) {
    if (given.steps() == null
        && given.progress() == null
        && given.suspension() == null
        && event != Event.PROGRESSED
        && event != Event.SUSPENDED) {
      return null;
    }
    try {
      if ((event == Event.SUSPENDED) != (given.suspension() != null)) {
        throw Problem.badRequest(
            given.suspension() == null
                ? "the outcome suspended needs a wait"
                : "a wait needs the outcome suspended");
      }
      return new News(
          given.steps() == null ? Map.of() : steps(given.steps()),
          given.progress() == null
              ? null
              : value("progress", given.progress(), Limits.PROGRESS_BYTES),
          given.suspension() == null ? null : request(given.suspension(), tenant, caller),
          null);
    } catch (Problem | InvalidRecordException e) {
      return News.invalid(String.valueOf(e.getMessage()));
    }
  }

  private static Map<String, Bytes> steps(Bytes json) throws InvalidRecordException {
    Map<String, Bytes> steps = JsonBody.values(json.array(), "steps", Limits.STEPS);
    for (Map.Entry<String, Bytes> step : steps.entrySet()) {
      value(
          "step " + Names.quote(name("a step's name", step.getKey())),
          step.getValue(),
          Limits.STEP_BYTES);
    }
    return steps;
  }

  private static Bytes value(String what, Bytes json, int mostBytes) throws InvalidRecordException {
    if (json.length() > mostBytes) {
      throw Problem.badRequest(
          "%s has %s bytes, and the limit is %s KiB"
              .formatted(what, json.length(), mostBytes / 1024));
    }
    RecordParser.checkValue(json.array(), what);
    return json;
  }

  private static News.Request request(Bytes json, String tenant, Caller caller) {
    Problem.expect(json.array()[0] == '{', "wait", "a JSON object");
    try {
      WaitJson wait = JsonBody.read(json.array(), WaitJson.class);
      String step = wait.step();
      if (step == null) {
        throw Problem.badRequest(
            "step is required; it names where the cause of the wait's end is stored");
      }
      List<String> signals = requireNonNullElse(wait.signals(), List.of());
      String until = wait.until();
      require(
          !step.equals(Gathering.AFTER), "the step name after is kept for a task's dependencies");
      require(
          wait.children() == null || signals.isEmpty(),
          "both children and signals are given; wait for one, and then for the other");
      require(
          wait.length() == null || until == null, "both for and until are given; keep one of them");
      require(
          wait.children() != null || !signals.isEmpty() || wait.length() != null || until != null,
          "it waits for nothing; give children, signals, for or until");
      require(signals.size() <= Limits.STEPS, "it names more than 1,000 signals");
      signals.forEach(signal -> name("signals", signal));
      return new News.Request(
          name("step", step),
          wait.children() == null ? null : children(wait.children(), tenant, caller),
          signals,
          wait.length() == null ? null : wait.length().toMillis(),
          until == null ? null : Problem.checking("until", () -> Times.parseMs(until)));
    } catch (Problem e) {
      throw Problem.badRequest("wait: " + e.getMessage());
    }
  }

  private static List<Child> children(List<Bytes> records, String tenant, Caller caller) {
    require(
        records.size() <= Limits.CHILDREN,
        "it has "
            + records.size()
            + " children, and the limit is 10,000; let some children have children of their own");
    List<Child> children = new ArrayList<>(records.size());
    int dependencies = 0;
    for (Bytes record : records) {
      try {
        Child child = RecordParser.parseChild(record.array(), tenant);
        if (child.ownPool()) {
          caller.requirePool(child.record().pool());
        }
        dependencies += child.record().after().size();
        require(
            dependencies <= Limits.CHILDRENS_DEPENDENCIES,
            "its children have more than 100,000 dependencies together");
        children.add(child);
      } catch (InvalidRecordException | DeniedException e) {
        throw Problem.badRequest("child " + (children.size() + 1) + ": " + e.getMessage());
      }
    }
    return children;
  }

  private static String name(String field, String name) {
    return Problem.checking(field, () -> Names.checkText(field, name));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Problem.badRequest(otherwise);
    }
  }
}
