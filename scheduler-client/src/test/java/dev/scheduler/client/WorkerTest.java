package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.client.MockService.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkerTest {
  private final MockPool pool = new MockPool();
  private final MockService service = new MockService(pool);
  private final Worker.Builder builder = Worker.builder(service.url()).slots(4);
  private final CountDownLatch finish = new CountDownLatch(1);
  private final List<Attempt> started = new CopyOnWriteArrayList<>();
  private final Handler blocking =
      attempt -> {
        started.add(attempt);
        finish.await();
        return null;
      };
  private Worker worker;

  @AfterEach
  void stop() {
    finish.countDown();
    pool.away = false;
    worker.close();
    service.close();
  }

  private static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }

  private static String[] tokens(int count) {
    return IntStream.range(0, count).mapToObj(n -> "t" + n).toArray(String[]::new);
  }

  private void untilRunningIs(String json) {
    until(() -> !pool.polls.isEmpty() && pool.lastPoll().get("running").toString().equals(json));
  }

  @Test
  void aTaskReachesItsHandlerAndItsResultReachesTheService() {
    List<String> heard = new CopyOnWriteArrayList<>();
    worker =
        builder
            .pool("pdf")
            .token("secret")
            .handle("t", attempt -> started.add(attempt) ? new RawJson("{\"pages\":3}") : null)
            .onResult((attempt, result, accepted) -> heard.add(attempt.id() + " " + accepted))
            .start();
    pool.hand("a");

    until(() -> !heard.isEmpty());
    assertThat(heard).containsExactly("id-a true");
    assertThat(pool.results.get(0).toString())
        .isEqualTo("{\"token\":\"a\",\"outcome\":\"succeeded\",\"result\":{\"pages\":3}}");
    Attempt attempt = started.get(0);
    assertThat(attempt.payloadJson()).isEqualTo("{\"n\":1}");
    assertThat(attempt.number()).isEqualTo(2);
    assertThat(attempt.orderingKey()).isEmpty();
    assertThat(attempt.deadline()).isEqualTo(Instant.parse("2030-01-01T01:00:00Z"));
    assertThat(pool.polls.get(0).get("types").toString()).isEqualTo("[\"t\"]");
    assertThat(service.calls.get(0).target()).isEqualTo("/v1/pools/pdf/poll");
    assertThat(service.calls).allMatch(call -> call.authorization().equals("Bearer secret"));
  }

  @Test
  void aTokenIsListedAndResentUntilItsResultIsAnswered() {
    pool.status = result -> "unavailable";
    List<Boolean> heard = new CopyOnWriteArrayList<>();
    worker = builder.handleAny(a -> null).onResult((a, r, accepted) -> heard.add(accepted)).start();
    pool.hand("a");
    until(() -> pool.results.size() >= 2);
    int polls = pool.polls.size();
    pool.hand();
    until(() -> pool.polls.size() > polls);
    assertThat(pool.lastPoll().get("running").toString()).isEqualTo("[\"a\"]");
    assertThat(pool.lastPoll().has("types")).isFalse();

    pool.status = result -> "stale";
    worker.close();
    assertThat(heard).containsExactly(false);
    assertThat(pool.lastPoll().get("running")).isEmpty();
  }

  @Test
  void aTokenThatIsHandedTwiceRunsOnce() {
    worker = builder.handleAny(blocking).start();
    pool.hand("a");
    pool.hand("a", "b");
    untilRunningIs("[\"a\",\"b\"]");
    finish.countDown();
    worker.close();

    assertThat(started).hasSize(2);
    assertThat(pool.outcomes()).containsExactlyInAnyOrder("a succeeded", "b succeeded");
  }

  @Test
  void everySlotCanBlockAtOnceAndNoMoreRun() {
    worker = builder.slots(200).handleAny(blocking).start();
    pool.hand(tokens(201));
    until(() -> started.size() >= 200 && pool.lastPoll().get("running").size() == 201);
    assertThat(started).hasSize(200);

    finish.countDown();
    until(() -> pool.results.size() == 201);
  }

  @Test
  void tasksTakenAheadAreHandedBackWhenTheHandlersTurnSlow() {
    pool.elastic = true;
    worker =
        builder
            .handleAny(attempt -> attempt.id().startsWith("id-t") ? blocking.handle(attempt) : null)
            .start();
    // The slow tasks answer the first poll that asks for some ahead. Until then quick ones come.
    AtomicInteger quick = new AtomicInteger();
    AtomicBoolean slow = new AtomicBoolean();
    pool.onPoll =
        poll -> {
          if (!slow.get()) {
            slow.set(poll.has("ahead"));
            pool.hand(
                slow.get()
                    ? tokens(6)
                    : IntStream.range(0, 20)
                        .mapToObj(n -> "q" + quick.incrementAndGet())
                        .toArray(String[]::new));
          }
        };
    pool.hand();

    until(() -> pool.outcomes().containsAll(List.of("t4 released", "t5 released")));
    until(() -> started.size() == 4 && !pool.lastPoll().has("ahead"));
  }

  @Test
  void aCancelInterruptsThatHandlerAlone() {
    worker = builder.handleAny(blocking).start();
    pool.hand("a", "b");
    until(() -> started.size() == 2);
    pool.reply("\"cancel\":[\"a\",\"unknown\"]");
    until(() -> pool.results.size() == 1);
    pool.hand("c");
    until(() -> started.size() == 3);
    finish.countDown();
    worker.close();

    assertThat(pool.outcomes()).containsExactlyInAnyOrder("a failed", "b succeeded", "c succeeded");
  }

  @Test
  void aDrainKeepsPollingHandsBackNewTasksAndSaysGoodbye() {
    worker = builder.handleAny(blocking).start();
    pool.hand("a");
    until(() -> started.size() == 1);
    CompletableFuture<Void> closed = CompletableFuture.runAsync(worker::close);
    until(
        () -> {
          JsonNode poll = pool.lastPoll();
          return poll.get("slots").asInt() == 0 && !poll.get("wait").asText().equals("0ms");
        });
    assertThat(pool.lastPoll().get("running").toString()).isEqualTo("[\"a\"]");
    pool.hand("late");
    until(() -> pool.results.size() == 1);
    assertThat(closed).isNotDone();

    finish.countDown();
    closed.join();
    assertThat(pool.outcomes()).containsExactly("late released", "a succeeded");
    assertThat(pool.lastPoll().path("leaving").asBoolean()).isTrue();
  }

  @Test
  void aDrainThatRunsOutOfTimeHandsTasksBack() {
    worker = builder.drainTimeout(Duration.ZERO).handleAny(blocking).start();
    pool.hand("a");
    until(() -> started.size() == 1);
    worker.close();

    assertThat(pool.outcomes()).containsExactly("a released");
  }

  @Test
  void aRetiredWorkerFinishesWhatItHoldsAndEnds() throws InterruptedException {
    worker = builder.handleAny(attempt -> null).start();
    pool.reply("\"retire\":true,\"tasks\":[" + MockPool.task("a") + "]");
    worker.await();

    assertThat(pool.outcomes()).containsExactly("a succeeded");
    assertThat(pool.lastPoll().path("leaving").asBoolean()).isTrue();
  }

  @Test
  void g7WorkGoesOnWhileTheServiceIsAwayForLongerThanTheLease() {
    pool.lease = "200ms";
    worker = builder.handleAny(blocking).start();
    pool.hand("a");
    until(() -> started.size() == 1);
    pool.away = true;
    int calls = service.calls.size();
    until(() -> service.calls.size() >= calls + 4); // The pauses between them pass the lease.
    finish.countDown();
    until(() -> service.calls.stream().anyMatch(call -> call.target().equals("/v1/results")));
    pool.away = false;

    until(() -> !pool.results.isEmpty());
    assertThat(pool.outcomes()).containsExactly("a succeeded");
  }

  /** In a process with thousands of threads, starting another can take much of a lease. */
  @Test
  void pollsGoOnWhileNoThreadCanBeStarted() {
    AtomicBoolean stalled = new AtomicBoolean();
    CompletableFuture<Boolean> stallEnded = new CompletableFuture<>();
    // Whichever of the worker's threads makes another thread calls this.
    InheritableThreadLocal<Boolean> stall =
        new InheritableThreadLocal<>() {
          @Override
          protected Boolean childValue(Boolean parentValue) {
            return stalled.get() ? stallEnded.join() : parentValue;
          }
        };
    stall.set(true);
    worker = builder.handleAny(blocking).start();
    stall.remove();
    try {
      untilRunningIs("[]");
      stalled.set(true);
      pool.hand("a", "b");
      pool.hand("c");
      untilRunningIs("[\"a\",\"b\",\"c\"]");
    } finally {
      stallEnded.complete(true);
    }

    until(() -> started.size() == 3);
  }

  @Test
  void aWorkerKeepsOneThreadAndSaysHowItIs() {
    int count = 100;
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    pool.lease = "1s";
    worker = builder.handleAny(blocking).start();
    List<Worker> more = new ArrayList<>();
    try (MockService idle =
        new MockService(
            call -> {
              finish.await();
              return Answer.HANG_UP;
            })) {
      IntStream.range(0, count)
          .forEach(n -> more.add(Worker.builder(idle.url()).slots(8).handleAny(blocking).start()));
      until(() -> idle.calls.size() >= count && worker.state() == Worker.State.WORKING);
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(
              thread -> !before.contains(thread) && thread.getName().startsWith("scheduler-"))
          .hasSizeBetween(count, count + 10);

      finish.countDown();
      more.forEach(Worker::drain);
      more.forEach(Worker::close);
    }
    pool.away = true;
    until(() -> worker.state() == Worker.State.CUT_OFF);
    worker.close();
    assertThat(worker.state()).isEqualTo(Worker.State.ENDED);
  }

  @Test
  void aWorkerThatStopsWhenCutOffInterruptsItsHandlers() {
    pool.lease = "1s500ms";
    worker = builder.stopWhenCutOff(true).handleAny(blocking).start();
    pool.hand("a");
    until(() -> started.size() == 1);
    pool.away = true;
    until(() -> started.get(0).isCancelled());
    pool.away = false;

    until(() -> !pool.results.isEmpty());
    assertThat(pool.outcomes()).containsExactly("a released");
  }

  @Test
  void hugeResultsAndErrorsNeverMakeARequestTooLarge() {
    String huge = "\u0001".repeat(200_000);
    AtomicInteger turn = new AtomicInteger();
    pool.status = result -> pool.results.size() <= 60 ? "unavailable" : "accepted";
    Handler handler =
        attempt -> {
          if (turn.incrementAndGet() % 2 == 0) {
            throw new FatalException(huge);
          }
          return huge;
        };
    worker = builder.slots(60).handleAny(handler).start();
    pool.hand(tokens(60));
    until(() -> turn.get() == 60);
    worker.close();

    assertThat(service.calls).allMatch(call -> call.body().length() < 16 * 1024 * 1024);
    assertThat(pool.results)
        .hasSizeGreaterThan(60)
        .allMatch(
            r -> r.path(r.has("error") ? "error" : "result").asText().endsWith("200000 bytes]"));
  }

  @Test
  void aStalledReportDoesNotHoldUpLaterResults() {
    CompletableFuture<String> moved = new CompletableFuture<>();
    pool.status = result -> result.get("token").asText().equals("a") ? moved.join() : "accepted";
    worker = builder.handleAny(attempt -> null).start();
    pool.hand("a");
    until(() -> pool.results.size() == 1);
    pool.hand("b");
    until(() -> pool.results.size() == 2);
    moved.complete("accepted");

    assertThat(pool.outcomes()).containsExactly("a succeeded", "b succeeded");
  }

  @Test
  void theWorkersOfOneProcessNeverShareAName() {
    worker = builder.handleAny(attempt -> null).start();

    // So many random names of this length would hold a pair all but certainly.
    assertThat(
            Stream.concat(
                    Stream.of(worker.name()),
                    Stream.generate(Worker.Builder::uniqueName).limit(30_000))
                .distinct()
                .count())
        .isEqualTo(30_001);
  }

  @Test
  void aWorkerMovesToTheNextInstance() {
    try (MockService broken = new MockService(call -> Answer.HANG_UP)) {
      worker = Worker.builder(broken.url(), service.url()).handleAny(attempt -> null).start();
      pool.hand("a");
      until(() -> !pool.results.isEmpty());
      assertThat(broken.calls).isNotEmpty();
    }
  }

  @Test
  void aWorkerThatIsRefusedFromTheStartEndsWithTheCause() {
    try (MockService strict = new MockService(c -> new Answer(401, "{\"detail\":\"no token\"}"))) {
      worker = Worker.builder(strict.url()).handleAny(attempt -> null).start();
      assertThatThrownBy(worker::await)
          .isInstanceOf(SchedulerException.class)
          .hasMessage("no token");
    }
  }
}
