package dev.scheduler.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StepsTest {
  private final TestAttempt task = TestAttempt.of(Task.builder("t").id("a").build());

  @Test
  void aStepIsDoneOnceThoughTheHandlerRunsAfterEachWait() {
    List<String> done = new ArrayList<>();
    Result result =
        task.runToEnd(
            attempt -> {
              done.add("top");
              attempt.step("first", () -> done.add("first"));
              attempt.sleep("nap", Duration.ofDays(1));
              attempt.step("second", () -> done.add("second"));
              return "over";
            });

    assertThat(result.json()).contains("\"over\"");
    assertThat(done).containsExactly("top", "first", "top", "second");
  }

  @Test
  void aHandlerThatCatchesEverythingIsStillSuspended() {
    Result result =
        task.run(
            attempt -> {
              try {
                attempt.awaitSignal("go");
                return "signalled";
              } catch (Throwable swallowed) {
                return "caught";
              }
            });

    assertThat(result.outcome()).isEqualTo(Outcome.SUSPENDED);
    assertThat(result.waitJson().orElseThrow()).contains("\"signals\":[\"go\"]");
  }

  @Test
  void theFirstRunAndAReplaySeeTheValueAsJsonChangesIt() {
    List<Object> seen = new ArrayList<>();
    task.runToEnd(
        attempt -> {
          seen.add(attempt.step("numbers", Object.class, () -> Set.of(1L)));
          attempt.sleep("nap", Duration.ZERO);
          return null;
        });

    assertThat(seen).containsExactly(List.of(1), List.of(1));
  }

  @Test
  void twoStepsOfOneNameAndAValuePastTheLimitAreFatal() {
    Result twice =
        task.run(
            attempt ->
                attempt.step("same", Integer.class, () -> 1)
                    + attempt.step("same", Integer.class, () -> 2));
    Result large =
        task.run(attempt -> attempt.step("large", String.class, () -> "x".repeat(70_000)));

    assertThat(List.of(twice, large)).map(Result::outcome).containsOnly(Outcome.FATAL);
    assertThat(twice.error().orElseThrow()).contains("two steps have the name \"same\"");
    assertThat(large.error().orElseThrow()).contains("64 KiB");
  }

  @Test
  void childrenGiveTypedResultsAndOneThatFailsIsNamed() {
    Handler parent =
        attempt ->
            attempt
                .map("parts", "part", attempt.payload(List.class), Integer.class)
                .results()
                .toList();
    Handler part = attempt -> 12 / attempt.payload(Integer.class);

    Result good =
        TestAttempt.of(Task.builder("t").payload(List.of(3, 4)).build())
            .handle("part", part)
            .runToEnd(parent);
    Result bad =
        TestAttempt.of(Task.builder("t").payload(List.of(3, 0)).build())
            .handle("part", part)
            .runToEnd(parent);

    assertThat(good.json()).contains("[4,3]");
    assertThat(bad.error().orElseThrow()).contains("1 children did not succeed", "by zero");
  }

  @Test
  void aSignalEndsItsWaitAndWithNoneTheTimeDoes() {
    Handler handler =
        attempt ->
            attempt
                .awaitSignal("decision", Duration.ofDays(3), "yes", "no")
                .map(signal -> signal.payload(Integer.class))
                .orElse(0);

    assertThat(TestAttempt.of(Task.builder("t").build()).runToEnd(handler).json()).contains("0");
    assertThat(task.signal("no", 5).runToEnd(handler).json()).contains("5");
  }
}
