package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Answers a client's calls from {@link TestTasks}, so that the real client runs in a test. */
final class TestRoutes implements Service {
  private final TestTasks tasks;
  private final Instant began;
  final List<Task> submitted = Collections.synchronizedList(new ArrayList<>());

  /** Each schedule as {@code GET} gives it, by its tenant and id. */
  final Map<List<String>, String> schedules = new ConcurrentHashMap<>();

  TestRoutes(TestTasks tasks) {
    this.tasks = tasks;
    this.began = tasks.now();
  }

  @Override
  public long nanoTime() {
    // Overflow does no harm, since only differences count.
    return Duration.between(began, tasks.now()).toMillis() * 1_000_000;
  }

  @Override
  public Reply call(Request request) {
    URI target = URI.create(request.target());
    List<String> path =
        Stream.of(target.getRawPath().split("/"))
            .skip(2)
            .map(part -> URLDecoder.decode(part, UTF_8))
            .toList();
    Map<String, String> query = new HashMap<>();
    Stream.ofNullable(target.getRawQuery())
        .flatMap(all -> Stream.of(all.split("&")))
        .map(pair -> pair.split("=", 2))
        .forEach(pair -> query.put(pair[0], URLDecoder.decode(pair[1], UTF_8)));
    String body = request.body() == null ? "" : new String(request.body(), UTF_8);
    String route =
        request.method()
            + " "
            + path.get(0)
            + (path.size() > 1 ? "/id" : "")
            + (path.size() > 2 ? "/" + path.get(2) : "");
    try {
      return switch (route) {
        case "POST tasks" -> submit(body);
        case "GET tasks" -> list("tasks", select(query).map(task -> task.toJson(tasks.now())));
        case "POST bulk" -> bulk(Json.fields(body));
        case "GET tasks/id", "DELETE tasks/id", "POST tasks/id/retry" ->
            task(request.method(), path.get(1), query);
        case "GET schedules" ->
            list(
                "schedules",
                schedules.entrySet().stream()
                    .filter(saved -> saved.getKey().get(0).equals(query.get("tenant")))
                    .sorted(Comparator.comparing(saved -> saved.getKey().get(1)))
                    .map(Map.Entry::getValue));
        case "PUT schedules/id",
            "GET schedules/id",
            "DELETE schedules/id",
            "POST schedules/id/pause",
            "POST schedules/id/resume",
            "POST schedules/id/run" ->
            schedule(route, path.get(1), query, body);
        default ->
            problem(501, "TestScheduler has no " + request.method() + " " + target.getPath());
      };
    } catch (IllegalArgumentException e) {
      return problem(400, String.valueOf(e.getMessage()));
    }
  }

  private Reply submit(String lines) {
    // A payload may span lines, so the records are told apart by parsing.
    List<Task> records = Json.values(lines).stream().map(Task::fromJson).toList();
    submitted.addAll(records);
    records.forEach(tasks::accept);
    return ok("{}");
  }

  private Reply task(String method, String id, Map<String, String> query) {
    String wait = query.remove("wait");
    boolean fresh = query.remove("fresh") != null;
    Supplier<List<TestTask>> find =
        () -> select(query).filter(task -> task.record.id().equals(id)).toList();
    if (wait != null) {
      tasks.runUntil(
          tasks.now().plus(Forms.readDuration("wait", wait)),
          () -> find.get().stream().allMatch(TestTask::isFinal));
    }
    List<TestTask> found = find.get();
    if (found.size() != 1) {
      return found.isEmpty()
          ? problem(404, "there is no task " + id)
          : problem(409, "several tasks have the id " + id);
    }
    TestTask task = found.get(0);
    TestTask after = method.equals("POST") ? tasks.retry(task, fresh) : task;
    if (after == null
        || (method.equals("DELETE") && task.isFinal() && !task.state.equals("cancelled"))) {
      return problem(409, "the task is " + task.state);
    }
    if (method.equals("DELETE")) {
      tasks.cancel(task);
    }
    return ok(after.toJson(tasks.now()));
  }

  private Reply bulk(Map<String, String> request) {
    Map<String, String> filter = Json.fields(request.getOrDefault("filter", "{}"));
    filter.replaceAll((name, value) -> Json.unquote(value));
    boolean cancel = "cancel".equals(Json.string(request, "action"));
    List<TestTask> chosen =
        select(filter)
            .filter(
                task ->
                    cancel
                        ? !task.isFinal()
                        : task.awaitsItsTurn() || (task.isFinal() && !task.succeeded()))
            .toList();
    if (!"true".equals(request.get("dryRun"))) {
      chosen.forEach(cancel ? tasks::cancel : task -> tasks.retry(task, false));
    }
    return ok("{\"count\":" + chosen.size() + "}");
  }

  private Stream<TestTask> select(Map<String, String> filter) {
    return tasks.all().stream()
        .filter(
            task ->
                filter.entrySet().stream()
                    .allMatch(test -> passes(task, test.getKey(), test.getValue())));
  }

  private boolean passes(TestTask task, String test, String value) {
    return switch (test) {
      case "limit", "cursor" -> true;
      case "tenant" -> value.equals("*") || value.equals(task.record.tenant());
      case "pool" -> value.equals(task.record.pool());
      case "type" -> value.equals(task.type);
      case "orderingKey" -> value.equals(task.record.orderingKey().orElse(""));
      case "state" -> List.of(value.split(",")).contains(task.stateAt(tasks.now()));
      case "dueFrom" -> !task.runAt.isBefore(Instant.parse(value));
      case "dueTo" -> task.runAt.isBefore(Instant.parse(value));
      default -> throw new IllegalArgumentException("TestScheduler cannot filter by " + test);
    };
  }

  private Reply schedule(String route, String id, Map<String, String> query, String body) {
    String tenant = query.getOrDefault("tenant", Task.DEFAULT_NAME);
    List<String> key = List.of(tenant, id);
    if (route.startsWith("PUT")) {
      String paused =
          Json.fields(schedules.getOrDefault(key, "{}")).getOrDefault("paused", "false");
      schedules.put(
          key,
          Json.withFields(
              body, Map.of("id", Json.quote(id), "tenant", Json.quote(tenant), "paused", paused)));
    } else if (route.endsWith("/pause") || route.endsWith("/resume")) {
      schedules.computeIfPresent(
          key,
          (same, saved) ->
              Json.withFields(saved, Map.of("paused", Boolean.toString(route.endsWith("/pause")))));
    }
    String saved = route.startsWith("DELETE") ? schedules.remove(key) : schedules.get(key);
    if (saved == null) {
      return problem(404, "there is no schedule " + id);
    }
    if (route.endsWith("/run")) {
      // Runs of one test may share a millisecond, and each is meant.
      String run = Json.quote(id + "@" + tasks.now() + "-" + tasks.all().size());
      tasks.accept(
          Task.fromJson(
              Json.withFields(
                  Json.fields(saved).getOrDefault("task", "{}"),
                  Map.of("id", run, "tenant", Json.quote(tenant)))));
      return ok("{\"run\":" + run + "}");
    }
    return ok(saved);
  }

  private static Reply list(String plural, Stream<String> items) {
    return ok(items.collect(Collectors.joining(",", "{\"" + plural + "\":[", "]}")));
  }

  private static Reply ok(String json) {
    return new Reply(200, json.getBytes(UTF_8), null);
  }

  private static Reply problem(int status, String detail) {
    return new Reply(status, ("{\"detail\":" + Json.quote(detail) + "}").getBytes(UTF_8), null);
  }
}
