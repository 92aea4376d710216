package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TestSchedulerTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final List<String> ran = new ArrayList<>();
  private final TaskType<String, String> note =
      TaskType.of(
          "note",
          String.class,
          String.class,
          (attempt, text) -> {
            ran.add(text);
            return text;
          });
  private final TestScheduler scheduler = TestScheduler.create().handle(note);
  private final SchedulerClient client = scheduler.client();

  private String state(String id) {
    return client.get(id).orElseThrow().state();
  }

  @Test
  void itShowsWhatWasSubmittedAndRunsEachTaskAtItsTime() {
    Instant began = scheduler.now();
    client.submit(note, "late", task -> task.id("a").delay(HOUR));
    client.submit(note, "duplicate", task -> task.id("a"));
    client.submit(note, "low");
    client.submit(note, "high", task -> task.priority(1));
    assertThat(scheduler.submitted(note)).containsExactly("late", "duplicate", "low", "high");
    assertThat(ran).isEmpty();

    scheduler.skip(HOUR.minusMillis(1));
    assertThat(ran).containsExactly("high", "low");
    scheduler.runToEnd();
    assertThat(ran).endsWith("late");
    assertThat(scheduler.now()).isEqualTo(began.plus(HOUR));
  }

  @Test
  void aFailingTaskBacksOffAndHoldsItsKeyUntilItIsDead() {
    Instant began = scheduler.now();
    scheduler.handle(
        "broken",
        attempt -> {
          throw new RetryException("attempt " + attempt.number());
        });
    client.submit(Task.builder("broken").id("a").orderingKey("k").maxAttempts(4).build());
    client.submit(note, "behind", task -> task.orderingKey("k"));

    scheduler.skip(Duration.ofSeconds(6));
    assertThat(state("a")).isEqualTo("retrying");
    assertThat(ran).isEmpty();
    scheduler.runToEnd();
    assertThat(client.get("a").orElseThrow().error()).contains("attempt 4");
    assertThat(ran).containsExactly("behind");
    assertThat(scheduler.now()).isEqualTo(began.plusSeconds(7));
  }

  @Test
  void aFlowWaitsForChildrenDependenciesAndAnEarlySignal() {
    TaskType<Void, String> flow =
        TaskType.of(
            "flow",
            Void.class,
            String.class,
            (attempt, none) ->
                attempt.dependencies(String.class).results().toList()
                    + ""
                    + attempt.map("parts", note, List.of("x", "y")).results().toList()
                    + attempt.call("one", note, "z")
                    + attempt.awaitSignal("go").payload(Integer.class));
    scheduler.handle(flow);
    client.signal("f", "go", 7);
    Submitted<String> submitted = client.submit(flow, null, task -> task.id("f").after("first"));
    assertThatThrownBy(() -> submitted.result(HOUR))
        .isInstanceOf(NoResultException.class)
        .hasMessage("task f is still suspended");

    client.submit(note, "w", task -> task.id("first"));
    assertThat(submitted.result(HOUR)).isEqualTo("[w][x, y]z7");
  }

  @Test
  void aCancelReachesChildrenAndDependantsAndWinsIfItComesFirst() {
    scheduler.handle(
        "parent",
        attempt ->
            attempt.children("c", List.of(note.task("child").id("c").delay(HOUR)), String.class));
    client.submit(
        List.of(
            Task.builder("parent").id("p").build(),
            note.task("next").id("n").after("p").build(),
            Task.cancel("e").build(),
            note.task("early").id("e").build()));
    scheduler.runDue();
    client.cancel("p");
    scheduler.runToEnd();

    assertThat(Stream.of("p", "c", "n", "e").map(this::state)).containsOnly("cancelled");
    assertThat(ran).isEmpty();
  }

  @Test
  void aRetryRunsOnlyTheChildrenThatFailed() {
    scheduler.handle(
        "parent",
        attempt ->
            attempt
                .children("c", List.of(note.task("good"), Task.builder("bad")), String.class)
                .results()
                .toList());
    scheduler.handle(
        "bad",
        attempt -> {
          throw new FatalException("no");
        });
    client.submit(Task.builder("parent").id("p").build());
    assertThat(client.await("p", HOUR).error().orElseThrow())
        .contains("1 children did not succeed");

    scheduler.handle("bad", attempt -> "mended");
    client.retry("p");
    assertThat(client.await("p", HOUR).result(Object.class)).contains(List.of("good", "mended"));
    assertThat(ran).containsExactly("good");
  }

  @Test
  void aReplacementDebouncesAndAWaitingTaskExpires() {
    for (String edit : List.of("1", "2")) {
      client.submit(note, edit, task -> task.id("d").replace().delay(HOUR));
      scheduler.skip(HOUR.dividedBy(2));
    }
    client.submit(Task.builder("unhandled").id("u").expireAfter(HOUR).build());
    scheduler.runToEnd();

    assertThat(ran).containsExactly("2");
    assertThat(state("u")).isEqualTo("expired");
  }

  @Test
  void listsBulkActionsAndSchedulesWorkAndOtherCallsSayThatTheyDoNot() {
    client.submit(note, "a", task -> task.tenant("acme"));
    client.submit(note, "b");
    Tasks acme = client.tasks(TaskFilter.all().tenant("acme"));
    assertThat(acme.cancel()).isEqualTo(1);
    assertThat(acme.list().map(TaskStatus::state)).containsExactly("cancelled");
    client.schedules().put(Schedule.every("tick", HOUR, note.task("tick")));
    client.schedules().run("tick");
    scheduler.runToEnd();

    assertThat(ran).containsExactly("b", "tick");
    assertThatThrownBy(() -> client.pools().list())
        .hasMessage("TestScheduler has no GET /v1/pools");
  }

  @Test
  void aParentWaitsForItsReplacedChildAndDiesOfOneThatNeedsItsKey() {
    scheduler.handle(
        "parent",
        attempt ->
            attempt
                .children(
                    "c",
                    List.of(note.task("old").id("c").orderingKey("k").delay(HOUR)),
                    String.class)
                .results()
                .toList());
    client.submit(
        List.of(
            Task.builder("parent").id("p").build(),
            Task.builder("parent").id("keyed").orderingKey("k").build()));
    scheduler.runDue();
    client.submit(note, "new", task -> task.id("c").orderingKey("k").replace());
    assertThat(client.await("p", HOUR).result(Object.class)).contains(List.of("new"));
    assertThat(client.get("keyed").orElseThrow().error().orElseThrow())
        .contains("needs the ordering key");
  }

  @Test
  void aRepeatedCancelAllChangesNothingAndADependencysFirstEndCounts() {
    Task cancelAll = Task.cancelAll("k").build();
    client.submit(
        List.of(
            cancelAll,
            note.task("kept").orderingKey("k").build(),
            cancelAll,
            note.task("first").id("a").build(),
            note.task("second").id("b").after("a").build()));
    client.cancel("a");
    client.retry("a");
    scheduler.runToEnd();
    assertThat(ran).containsExactly("kept", "first");
  }

  @Test
  void aPayloadThatDoesNotFitMakesTheTaskDeadAtOnce() {
    client.submit(Task.builder("note").id("a").payload(List.of(1)).build());
    scheduler.runDue();
    assertThat(state("a")).isEqualTo("dead");
    assertThat(client.get("a").orElseThrow().error().orElseThrow())
        .contains("the payload is not a java.lang.String");
  }

  @Test
  void aTaskThatAHandlerSubmitsJoinsItsTrace() {
    scheduler.handle("outer", attempt -> client.submit(note, "inner").id());
    client.submit(Task.builder("outer").traceparent("00-trace").build());
    scheduler.runDue();
    client.submit(note, "outside");

    assertThat(scheduler.submitted().stream().map(task -> task.traceparent().orElse("none")))
        .containsExactly("00-trace", "00-trace", "none");
  }
}
