package dev.scheduler.bench.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CheckerTest {
  private final History history = new History();

  @Test
  void aRetryAnOrderedPairAndACancelAreNoViolation() {
    send("a", "key", 10);
    send("b", "key", 11);
    send("c", "", 10);
    run("a", 1, 10, false, true);
    run("a", 2, 20, true, true);
    run("b", 1, 30, true, true);
    history.cancelAsked.add("c");
    history.cancelled.put("c", 5L);

    assertThat(Checker.check(history)).isEmpty();
  }

  @Test
  void aTaskThatNeverRunsBreaksG1() {
    send("a", "", 10);
    assertBreaks("G1");
  }

  @Test
  void anEarlyStartBreaksG2() {
    send("a", "", 10);
    run("a", 1, 9, true, true);
    assertBreaks("G2");
  }

  @Test
  void twoAcceptedAttemptsAtOnceBreakG3() {
    send("a", "", 10);
    run("a", 1, 10, false, true);
    run("a", 2, 12, true, true);
    assertBreaks("G3");
  }

  @Test
  void aRunAfterSuccessBreaksG4() {
    send("a", "", 10);
    run("a", 1, 10, true, true);
    run("a", 2, 20, true, true);
    assertBreaks("G4");
  }

  @Test
  void aRunAfterACancelBreaksG4() {
    send("a", "", 10);
    history.cancelAsked.add("a");
    history.cancelled.put("a", 5L);
    run("a", 1, 10, true, true);
    assertBreaks("G4");
  }

  @Test
  void overtakingOnAKeyBreaksG5() {
    send("a", "key", 10);
    send("b", "key", 11);
    run("b", 1, 11, true, true);
    run("a", 1, 20, true, true);
    assertBreaks("G5");
  }

  @Test
  void aDuplicateThatRunsBreaksG6() {
    send("a", "", 10);
    history.sentTwice.add("a");
    run("a", 1, 10, true, true);
    run("a", 1, 20, true, true);
    assertBreaks("G6");
  }

  @Test
  void aRestartedAttemptBreaksG7() {
    send("a", "", 10);
    run("a", 1, 10, true, false);
    run("a", 2, 12, true, true);
    assertBreaks("G7");
  }

  private void send(String id, String key, long runAt) {
    history.sent.put(id, new History.Sent(id, key, runAt));
  }

  private void run(String id, int attempt, long started, boolean succeeded, boolean accepted) {
    history.runs.add(new History.Run(id, attempt, started, started + 5, succeeded, accepted));
  }

  private void assertBreaks(String guarantee) {
    assertThat(Checker.check(history)).singleElement().asString().startsWith(guarantee);
  }
}
