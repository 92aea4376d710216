package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.wire.Question;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A pool's start and stop, and what it knows of its workers after a move. */
class PoolActorTest extends Stage {
  private final Set<String> draining = ConcurrentHashMap.newKeySet();

  @Test
  void anIdlePoolStopsWithItsGaugesAndStartsAgainWithItsSettings() {
    idleAfter = Duration.ofMillis(1);
    startAndAwaitReady();
    setLease("1s");
    poll(1, Set.of(), 0);
    eventually().until(() -> metrics.find("scheduler.slots").gauge() != null);

    eventually()
        .until(
            () ->
                directory.local.pools.isEmpty() && metrics.find("scheduler.slots").gauge() == null);

    topic.add("a");
    Poll.Work work = eventually().until(() -> poll(1, Set.of()), reply -> !reply.tasks().isEmpty());
    assertThat(work.leaseMs()).isEqualTo(1_000);
    assertThat(count("sweeper.repairs")).isZero();
  }

  @Test
  void aPoolIsNotStoppedIfAMessageWasSentAfterItFoundItselfIdle() {
    startAndAwaitReady();
    view();
    Object mark = directory.local.markQuiet("default");

    view();

    assertThat(directory.local.removeIfQuiet("default", mark)).isFalse();
    assertThat(directory.local.removeIfQuiet("default", directory.local.markQuiet("default")))
        .isTrue();
  }

  @Test
  void aDrainedWorkerGetsNoTaskAfterAMoveThoughTheRegistryIsAway() {
    startWithRegistry();
    poll(1, Set.of(), 0);
    drain("w");

    move();
    topic.add("a");
    eventually().until(() -> view().ready() == 1);

    Poll.Work work = poll(1, Set.of());
    assertThat(work.tasks()).isEmpty();
    assertThat(work.retire()).isTrue();
    assertThat(ask(new Poll("other", 1, Set.of(), 10_000, null, null, false)))
        .isInstanceOfSatisfying(Poll.Work.class, other -> assertThat(other.tasks()).hasSize(1));
  }

  @Test
  void anotherTokenCannotPollInAWorkersNameEvenAfterAMove() {
    startWithRegistry();
    Token token = takeAs("own");

    assertThat(pollAs("other", Set.of())).isEqualTo(new Poll.Outdated(0, true));
    drain("somebody");
    move();
    assertThat(pollAs("other", Set.of())).isEqualTo(new Poll.Outdated(0, true));

    assertThat(pollAs("own", Set.of(token))).isInstanceOf(Poll.Work.class);
    assertThat(succeed(token)).isTrue();
  }

  @Test
  void aWorkerThatListsItsAttemptKeepsItsNameUnderANewToken() {
    startAndAwaitReady();
    Token token = takeAs("old");

    assertThat(pollAs("new", Set.of(token))).isInstanceOf(Poll.Work.class);
    assertThat(pollAs("old", Set.of())).isEqualTo(new Poll.Outdated(0, true));
  }

  @Test
  void aPollThatNamesNoCallerIsTakenAndLeavesTheNameBound() {
    startAndAwaitReady();
    pollAs("own", Set.of());

    assertThat(pollAs("", Set.of())).isInstanceOf(Poll.Work.class);
    assertThat(pollAs("other", Set.of())).isEqualTo(new Poll.Outdated(0, true));
  }

  @Test
  void aNameIsFreeOnceItsWorkerHasLeft() {
    startAndAwaitReady();
    ask(new Poll("w", 1, Set.of(), 0, null, null, true).by("own"));

    assertThat(pollAs("other", Set.of())).isInstanceOf(Poll.Work.class);
  }

  @Test
  void largePayloadsAllArriveAFewAtATime() {
    startAndAwaitReady();
    IntStream.range(0, 12).forEach(i -> topic.add("big-" + i, "x".repeat(900_000)));
    eventually().until(() -> view().ready() == 12);

    Set<Token> running = ConcurrentHashMap.newKeySet();
    while (running.size() < 12) {
      List<Assignment> tasks = poll(1_000, Set.copyOf(running)).tasks();
      assertThat(tasks).as("what fits in 2 MiB, and one more").hasSizeBetween(1, 3);
      tasks.forEach(task -> running.add(task.token()));
    }
  }

  @Test
  void aTasksDelayIsMeasuredWhenItIsHandedOut() {
    AtomicBoolean uncollected = new AtomicBoolean(true);
    LossyMailbox.LOSSES.put(
        kit.system().name(),
        message ->
            uncollected.get()
                && (message instanceof SlaveActor.Heard || message instanceof SlaveActor.Sweep));
    sweepEvery = Duration.ofMillis(50);
    startAndAwaitReady();
    topic.add("a");
    CompletableFuture<Poll.Reply> reply =
        directory.askPatiently(
            new Question.Polled("default", new Poll("w", 1, Set.of(), 10_000, null, null, false)));
    Timer delay = metrics.get("scheduler.task.delay").timer();

    eventually().until(() -> view().running() == 1);
    assertThat(delay.count()).isZero();

    uncollected.set(false);
    assertThat(((Poll.Work) reply.join()).tasks()).hasSize(1);
    assertThat(delay.count()).isEqualTo(1);
  }

  private void startWithRegistry() {
    startAndAwaitReady();
    actors.host(
        new Registrar() {
          @Override
          public long epoch() {
            return 1;
          }

          @Override
          public CompletableFuture<?> answer(Question.OfRegistry<?> question) {
            return CompletableFuture.completedFuture(
                new Question.Instructions(Set.copyOf(draining), null));
          }
        });
  }

  /** Returns once the pool has stored its notes. */
  private void drain(String worker) {
    draining.add(worker);
    directory.askPatiently(new Question.Remind("default")).join();
  }

  /** Another instance takes over, and has no registry. */
  private void move() {
    kit.stop(guardian);
    startAndAwaitReady();
  }

  private Token takeAs(String caller) {
    topic.add("a");
    Poll poll = new Poll("w", 1, Set.of(), 10_000, null, null, false).by(caller);
    return ((Poll.Work) ask(poll)).tasks().get(0).token();
  }

  private Poll.Reply pollAs(String caller, Set<Token> running) {
    return ask(new Poll("w", 1, running, 0, null, null, false).by(caller));
  }

  private Poll.Reply ask(Poll poll) {
    return directory.askPatiently(new Question.Polled("default", poll)).join();
  }
}
