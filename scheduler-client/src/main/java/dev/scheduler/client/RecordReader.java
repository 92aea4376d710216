package dev.scheduler.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads a task record as people write it, by way of the builder and its checks. */
final class RecordReader {
  private final Map<String, String> unread = new LinkedHashMap<>();
  private final Map<String, String> asWritten = new HashMap<>();

  private RecordReader(String what, String json) {
    if (!json.startsWith("{")) {
      throw new IllegalArgumentException(what + " must be a JSON object");
    }
    Json.forEachField(
        json,
        (name, value) -> {
          if (unread.put(plain(name), value) != null) {
            throw new IllegalArgumentException(name + " is given twice");
          }
          asWritten.put(plain(name), name);
        });
  }

  static Task.Builder read(String json) {
    return new RecordReader("a task record", Json.oneValue(json, Json.RECORD_DEPTH)).task();
  }

  static TaskRef dependency(String json) {
    if (!json.startsWith("{")) {
      return TaskRef.of(name("after", json)).orderingKey("");
    }
    RecordReader fields = new RecordReader("after", json);
    TaskRef task =
        TaskRef.of(fields.required("id")).orderingKey(fields.text("orderingKey").orElse(""));
    fields.refuseTheRest();
    return task;
  }

  private Task.Builder task() {
    String op = text("op").orElse("schedule").toLowerCase(Locale.ROOT);
    Task.Builder task =
        switch (op) {
          case "schedule" -> Task.builder(required("type"));
          case "replace" -> Task.builder(required("type")).replace();
          case "cancel" -> Task.cancel(required("id"));
          case "cancel-all" -> Task.cancelAll(required("orderingKey"));
          case "signal" -> Task.signal(required("id"), required("signal"));
          default ->
              throw new IllegalArgumentException(
                  "op must be schedule, replace, cancel, cancel-all or signal");
        };
    // A cancel may be the task's whole record with another op.
    unread.remove("type");
    Optional.ofNullable(unread.remove("payload")).ifPresent(task::payloadJson);
    text("id").ifPresent(task::id);
    text("tenant").ifPresent(task::tenant);
    text("pool").ifPresent(task::pool);
    text("orderingKey").ifPresent(task::orderingKey);
    text("traceparent").ifPresent(task::traceparent);
    text("runAt").map(time -> Forms.readTime("runAt", time)).ifPresent(task::runAt);
    duration("delay").ifPresent(task::delay);
    duration("timeout").ifPresent(task::timeout);
    duration("expireAfter").ifPresent(task::expireAfter);
    number("priority", Integer::valueOf).ifPresent(task::priority);
    number("revision", Long::valueOf).ifPresent(task::revision);
    value("notify")
        .map(Json::unquote)
        .ifPresent(
            flag ->
                task.notify(
                    switch (flag) {
                      case "true" -> true;
                      case "false" -> false;
                      default -> throw new IllegalArgumentException("notify must be true or false");
                    }));
    value("after")
        .ifPresent(
            after ->
                (after.startsWith("[") ? Json.items(after) : List.of(after))
                    .forEach(other -> task.after(dependency(other))));
    value("retry").ifPresent(retry -> new RecordReader("retry", retry).retry(task));
    refuseTheRest();
    return task;
  }

  private void retry(Task.Builder task) {
    number("maxAttempts", Integer::valueOf).ifPresent(task::maxAttempts);
    duration("backoff").ifPresent(task::backoff);
    duration("maxBackoff").ifPresent(task::maxBackoff);
    refuseTheRest();
  }

  private void refuseTheRest() {
    if (!unread.isEmpty()) {
      throw new IllegalArgumentException(
          "unknown field "
              + Json.quote(requireNonNull(asWritten.get(unread.keySet().iterator().next()))));
    }
  }

  private Optional<String> value(String field) {
    return Optional.ofNullable(unread.remove(plain(field)))
        .filter(json -> !json.equals("null") && !json.equals("\"\""));
  }

  private Optional<String> text(String field) {
    return value(field).map(json -> name(field, json));
  }

  private String required(String field) {
    return text(field).orElseThrow(() -> new IllegalArgumentException(field + " is required"));
  }

  private Optional<Duration> duration(String field) {
    return text(field).map(text -> Forms.readDuration(field, text));
  }

  private <T> Optional<T> number(String field, Function<String, T> parse) {
    try {
      return value(field).map(json -> parse.apply(Json.unquote(json).strip()));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(field + " must be a whole number within its range", e);
    }
  }

  /** A string, or the digits of a whole number. */
  private static String name(String field, String json) {
    if (!json.startsWith("\"") && !json.matches("-?\\d+")) {
      throw new IllegalArgumentException(field + " must be a string");
    }
    return Json.unquote(json);
  }

  private static String plain(String name) {
    return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }
}
