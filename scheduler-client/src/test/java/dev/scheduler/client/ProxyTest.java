package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.MockService.Answer;
import dev.scheduler.client.MockService.Call;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The SDK behind a proxy that refuses bodies which the service would take. */
@Timeout(60)
class ProxyTest {
  private static final String VALUE = "x".repeat(60_000);

  private final MockPool pool = new MockPool();
  private final List<String> submitted = new CopyOnWriteArrayList<>();
  private volatile Predicate<Call> refuses = call -> false;
  private volatile int refusal = 413;
  private final MockService proxy = new MockService(this::relay);
  private Worker worker;

  @AfterEach
  void stop() {
    refuses = call -> false;
    if (worker != null) {
      worker.close();
    }
    proxy.close();
  }

  private Answer relay(Call call) throws InterruptedException {
    if (refuses.test(call)) {
      return new Answer(refusal, "<h1>Refused</h1>");
    }
    if (call.target().equals("/v1/tasks")) {
      submitted.addAll(call.body().lines().toList());
      return new Answer(202, "{}");
    }
    return pool.answer(call);
  }

  private void limitTo(int bytes) {
    refuses = call -> call.body().length() > bytes;
  }

  private void run(int tasks, Handler handler) {
    worker = Worker.builder(proxy.url()).name("w").slots(tasks).handleAny(handler).start();
    pool.hand(IntStream.range(0, tasks).mapToObj(n -> "token-" + n).toArray(String[]::new));
  }

  private List<String> reported(int count, String field) {
    until(() -> pool.results.size() >= count);
    return pool.results.stream().map(result -> result.path(field).asText()).toList();
  }

  private static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }

  private static List<Task> tasks(int count, int payloadBytes) {
    Task.Builder task = Task.builder("t").payload("x".repeat(payloadBytes));
    return Stream.generate(task::build).limit(count).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {413, 400})
  void aRefusedBatchIsSplitAndEveryResultArrivesWhole(int status) {
    refusal = status;
    // Nothing passes until a batch too large for the limit has piled up.
    refuses = call -> call.target().equals("/v1/results");
    run(40, attempt -> VALUE);
    until(() -> proxy.calls.stream().anyMatch(call -> call.body().length() > 200_000));
    limitTo(200_000);

    assertThat(reported(40, "result")).hasSize(40).allMatch(VALUE::equals);
  }

  @Test
  void aResultThatCannotPassAloneIsCutAndItsNeighboursAreNot() {
    limitTo(1_000);
    run(3, attempt -> attempt.token().equals("token-1") ? VALUE : "small");

    assertThat(reported(3, "result"))
        .filteredOn(result -> !result.equals("small"))
        .singleElement()
        .asString()
        .matches("x{100,}… \\[cut: truncated from 60000 bytes, to pass a proxy]");
  }

  @Test
  void anErrorIsCutTooAndKeepsItsOutcomeAndPause() {
    limitTo(200);
    run(
        1,
        attempt -> {
          throw new RetryException("e".repeat(100_000), Duration.ofSeconds(7));
        });

    assertThat(reported(1, "error").get(0)).endsWith("from 100000 bytes, to pass a proxy]");
    assertThat(pool.outcomes()).containsExactly("token-0 failed");
    assertThat(pool.results.get(0).get("retryAfter").asText()).isEqualTo("7000ms");
  }

  @Test
  void aResultThatIsRefusedForItsWordsBecomesANote() {
    refusal = 400;
    refuses = call -> call.body().contains("DROP");
    run(1, attempt -> "DROP TABLE");

    assertThat(reported(1, "result"))
        .containsExactly("… [cut: truncated from 10 bytes, to pass a proxy]");
  }

  @Test
  void aProxyThatHangsUpOnLargeBodiesGetsSmallerOnes() {
    refusal = Answer.HANG_UP.status();
    limitTo(100_000);
    List<Task> tasks = tasks(500, 1_000);
    SchedulerClient.builder(proxy.url()).retryFor(Duration.ZERO).build().submit(tasks);
    run(40, attempt -> VALUE);

    assertThat(submitted).isEqualTo(tasks.stream().map(Task::toJson).toList());
    assertThat(reported(40, "result")).allMatch(VALUE::equals);
  }

  @ParameterizedTest
  @ValueSource(ints = {413, 400})
  void aRefusedSubmissionIsSentInSmallerPartsInOrder(int status) {
    refusal = status;
    limitTo(2_000);
    List<Task> tasks = tasks(100, 100);

    assertThat(SchedulerClient.builder(proxy.url()).build().submit(tasks)).hasSize(100);
    assertThat(submitted).isEqualTo(tasks.stream().map(Task::toJson).toList());
  }

  @Test
  void aTaskThatCannotPassAloneFailsNamingTheProxy() {
    limitTo(2_000);

    assertThatExceptionOfType(SchedulerException.class)
        .isThrownBy(() -> SchedulerClient.builder(proxy.url()).build().submit(tasks(3, 5_000)))
        .withMessageContaining("a proxy refuses")
        .matches(refused -> refused.status() == 413);
  }

  @Test
  void aWorkerWhosePollsAreTooLargeHandsAttemptsBackAndTakesFewer() {
    pool.lease = "200ms";
    refuses = call -> call.json().path("running").size() > 6;
    CountDownLatch finish = new CountDownLatch(1);
    run(
        10,
        attempt -> {
          finish.await();
          return null;
        });
    try {
      until(() -> pool.results.size() >= 5 && pool.lastPoll().get("running").size() == 5);
      JsonNode poll = pool.lastPoll();

      assertThat(poll.get("slots").asInt()).isEqualTo(5);
      assertThat(reported(5, "outcome")).hasSize(5).containsOnly("released");
    } finally {
      finish.countDown();
    }
  }
}
