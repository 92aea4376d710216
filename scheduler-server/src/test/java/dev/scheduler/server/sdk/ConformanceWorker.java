package dev.scheduler.server.sdk;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.FatalException;
import dev.scheduler.client.HoldException;
import dev.scheduler.client.RawJson;
import dev.scheduler.client.RetryException;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.ScheduleStatus;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.SchedulerException;
import dev.scheduler.client.Schedules;
import dev.scheduler.client.Task;
import dev.scheduler.client.TaskFilter;
import dev.scheduler.client.TaskRef;
import dev.scheduler.client.TaskStatus;
import dev.scheduler.client.TaskType;
import dev.scheduler.client.Tasks;
import dev.scheduler.client.Worker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import nl.altindag.ssl.SSLFactory;
import nl.altindag.ssl.pem.util.PemUtils;

/** The Java SDK's worker, as sdks/conformance/README.md describes it. */
public final class ConformanceWorker {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final TaskType<Long, Long> SQUARE =
      TaskType.of(
          "square",
          Long.class,
          Long.class,
          (attempt, number) -> {
            if (number < 0) {
              throw new FatalException("negative");
            }
            return number * number;
          });

  record Sum(String pool, List<Long> numbers) {}

  private ConformanceWorker() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, String> env = System.getenv();
    String[] urls = env.get("SCHEDULER_URL").split(",", -1);
    SSLContext tls =
        env.containsKey("CONFORMANCE_CA_FILE")
            ? SSLFactory.builder()
                .withTrustMaterial(
                    PemUtils.loadTrustMaterial(Path.of(env.get("CONFORMANCE_CA_FILE"))))
                .build()
                .getSslContext()
            : null;
    SchedulerClient client =
        SchedulerClient.builder(urls).token(env.get("SCHEDULER_TOKEN")).tls(tls).build();
    Worker.Builder builder =
        Worker.builder(urls)
            .token(env.get("SCHEDULER_TOKEN"))
            .tls(tls)
            .pool(env.get("CONFORMANCE_POOL"))
            .slots(Integer.parseInt(env.get("CONFORMANCE_SLOTS")))
            .stopWhenCutOff(env.containsKey("CONFORMANCE_STOP_WHEN_CUT_OFF"))
            .handle(SQUARE)
            .handle("echo", attempt -> attempt.payload(RawJson.class))
            .handle("context", ConformanceWorker::context)
            .handle(
                "fail",
                attempt -> {
                  throw switch (field(attempt, "how").asText()) {
                    case "fatal" -> new FatalException("as asked");
                    case "retry" -> new RetryException("as asked", HOUR);
                    case "hold" -> HoldException.ofType("as asked", HOUR);
                    default -> new IllegalStateException("as asked");
                  };
                })
            .handle("nap", ConformanceWorker::nap)
            .handle("spin", ConformanceWorker::spin)
            .handle("large", attempt -> "x".repeat(field(attempt, "bytes").asInt()))
            .handle(
                TaskType.of(
                    "sum",
                    Sum.class,
                    Long.class,
                    (attempt, sum) ->
                        attempt
                            .map("squares", SQUARE.pool(sum.pool()), sum.numbers())
                            .results()
                            .reduce(0L, Long::sum)))
            .handle(
                "total",
                attempt -> attempt.dependencies(Long.class).results().reduce(0L, Long::sum))
            .handle("approve", ConformanceWorker::approve)
            .handle("resume", ConformanceWorker::resume)
            .handle(
                "twice",
                attempt ->
                    attempt.step("same", Integer.class, () -> 1)
                        + attempt.step("same", Integer.class, () -> 2))
            .handle(
                "call",
                attempt -> {
                  try {
                    return call(client, attempt.payload(JsonNode.class));
                  } catch (SchedulerException e) {
                    return Map.of("status", e.status(), "detail", e.getMessage());
                  }
                });
    if (env.containsKey("CONFORMANCE_DRAIN_MS")) {
      builder.drainTimeout(Duration.ofMillis(Long.parseLong(env.get("CONFORMANCE_DRAIN_MS"))));
    }
    builder.start().await();
  }

  private static JsonNode field(Attempt attempt, String name) {
    return attempt.payload(JsonNode.class).path(name);
  }

  private static Object context(Attempt attempt) {
    return Map.of(
        "id",
        attempt.id(),
        "tenant",
        attempt.tenant(),
        "type",
        attempt.type(),
        "orderingKey",
        attempt.orderingKey(),
        "attempt",
        attempt.number(),
        "traceparent",
        attempt.traceparent());
  }

  private static Object nap(Attempt attempt) throws InterruptedException {
    long millis = field(attempt, "ms").asLong();
    System.out.println("started " + attempt.id());
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      System.out.println("stopped " + attempt.id());
      throw e;
    }
    return "rested";
  }

  private static Object spin(Attempt attempt) {
    System.out.println("started " + attempt.id());
    long endNanos = System.nanoTime() + field(attempt, "ms").asLong() * 1_000_000;
    while (System.nanoTime() - endNanos < 0) {
      Thread.onSpinWait();
    }
    return "spun";
  }

  private static Object approve(Attempt attempt) {
    try {
      attempt.sleep("pause", Duration.ofMillis(100));
    } catch (Throwable everything) {
      return "caught";
    }
    return attempt
        .awaitSignal("answer", Duration.ofMillis(field(attempt, "ms").asLong()), "yes", "no")
        .<Object>map(
            signal -> Map.of("signal", signal.name(), "payload", signal.payload(JsonNode.class)))
        .orElse("timeout");
  }

  private static Object resume(Attempt attempt) throws Exception {
    int first =
        attempt.step(
            "first",
            Integer.class,
            () -> {
              System.out.println("stepped " + attempt.id());
              return attempt.number();
            });
    attempt.progress("half");
    if (attempt.number() == 1) {
      throw new RetryException("the first attempt fails");
    }
    return first;
  }

  private static Object call(SchedulerClient client, JsonNode call) {
    String tenant = call.path("tenant").asText();
    String pool = call.path("pool").asText();
    String id = call.path("id").asText("none");
    TaskRef task = TaskRef.of(id).tenant(tenant);
    Supplier<Tasks> selected =
        () ->
            client.tasks(
                TaskFilter.all().tenant(tenant).pool(pool).state(call.path("state").asText()));
    return switch (call.path("call").asText()) {
      case "submit" ->
          client.submit(
              call.path("ids")
                  .valueStream()
                  .map(
                      each ->
                          Task.builder("echo")
                              .id(each.asText())
                              .payload(each)
                              .tenant(tenant)
                              .pool(pool)
                              .delay(Duration.ofMillis(call.path("delayMs").asLong()))
                              .build())
                  .toList());
      case "get" -> client.get(task).map(TaskStatus::state);
      case "wait" -> {
        TaskStatus status = client.await(task, Duration.ofMillis(call.path("ms").asLong()));
        yield Map.of("state", status.state(), "result", status.result(JsonNode.class));
      }
      case "cancel" -> client.cancel(task).state();
      case "signal" -> {
        client.signal(task, call.path("signal").asText(), call.path("payload"));
        yield null;
      }
      case "list" -> selected.get().list().count();
      case "bulk" -> selected.get().cancel();
      default -> {
        Schedules schedules = client.schedules(tenant);
        schedules.put(Schedule.every(id, HOUR, Task.builder("echo").pool(pool)));
        boolean paused = schedules.pause(id).paused();
        List<String> ids = schedules.list().stream().map(ScheduleStatus::id).toList();
        schedules.delete(id);
        yield Map.of("paused", paused, "ids", ids, "gone", schedules.get(id).isEmpty());
      }
    };
  }
}
