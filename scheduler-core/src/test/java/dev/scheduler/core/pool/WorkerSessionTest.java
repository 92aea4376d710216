package dev.scheduler.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class WorkerSessionTest implements WorkerSession.Outbox {
  private static final long LEASE_MS = 20_000;
  private static final Token TOKEN = new Token(0, new TaskKey("default", "", "a"), 1);
  private static final Assignment WORK = new Assignment(TOKEN, "mail", Bytes.EMPTY, 1, 0, 0, null);

  private final WorkerSession session = new WorkerSession("worker", 1, LEASE_MS, this, 0);
  private final Deque<Poll.Reply> replies = new ArrayDeque<>();
  private final List<PoolRequest.Body> requests = new ArrayList<>();
  private final List<Token> unloaded = new ArrayList<>();
  private final List<Assignment> firstHandouts = new ArrayList<>();
  private Vacancy vacancy = Vacancy.NONE;
  private long nowMs;

  @Test
  void aPollWaitsForWorkButAtMostHalfTheLease() {
    poll(new Poll("worker", 2, Set.of(), 60_000, null, null, false));

    pass(LEASE_MS / 2 - 1);
    assertThat(replies).isEmpty();
    assertThat(vacancy.capacity()).isEqualTo(2);
    pass(1);
    assertThat(reply().tasks()).isEmpty();
    assertThat(vacancy.capacity()).isZero();
  }

  @Test
  void aFragileAttemptIsNotHeldAheadAndItsWorkerIsToldToTakeNoneAhead() {
    Token busy = new Token(0, new TaskKey("default", "", "busy"), 2);
    QueueKey queue = new QueueKey("default", "default", "mail", 0);
    Poll ahead = new Poll("worker", 1, Set.of(busy), 5_000, null, null, false, null, 8);
    session.apply(
        List.of(
            new AttemptChange.Live(
                new RunningAttempt(busy, "worker", queue, 0, 0, 0, false), null)),
        nowMs);
    poll(ahead);
    assertThat(vacancy.capacity()).isEqualTo(9);

    live(
        new Assignment(
            TOKEN, "mail", Bytes.EMPTY, 1, 0, 0, null, true, Map.of(), List.of(), 0, null, 0),
        false);

    assertThat(abandoned()).containsExactly(Event.RELEASED);
    assertThat(vacancy.capacity()).isOne();
    pass(5_000);
    assertThat(reply()).isEqualTo(new Poll.Work(List.of(), List.of(), false, LEASE_MS, false));
  }

  @Test
  void anAttemptWhoseReplyWasLostIsHandedOutOnceMoreAndThenFails() {
    handOut();

    poll();
    assertThat(requests).containsExactly(new PoolRequest.Verify("worker", List.of(TOKEN), true));
    live(WORK, false);
    assertThat(reply().tasks()).containsExactly(WORK);

    poll();
    assertThat(abandoned()).containsExactly(Event.LOST);
  }

  @Test
  void anAttemptWhoseResultCameBeforeItWasListedIsNotHandedOutAgain() {
    handOut();
    poll();

    session.apply(List.of(new AttemptChange.Ended(TOKEN, "worker", true)), nowMs);
    pass(5_000);

    assertThat(reply()).isEqualTo(new Poll.Work(List.of(), List.of(), false, LEASE_MS));
    assertThat(session.holdsAttempts()).isFalse();
  }

  @Test
  void anAttemptThatWasListedAndGoesMissingFails() {
    handOut();
    poll(TOKEN);

    poll();

    assertThat(abandoned()).containsExactly(Event.LOST);
  }

  @Test
  void aNewerPollEndsTheOlderOneAndALowerSequenceChangesNothing() {
    handOut();
    poll(new Poll("worker", 2, Set.of(TOKEN), 5_000, 6L, null, false));
    poll(new Poll("worker", 2, Set.of(TOKEN), 5_000, 7L, null, false));
    assertThat(reply().tasks()).isEmpty();

    poll(new Poll("worker", 9, Set.of(), 5_000, 5L, null, false));

    assertThat(replies).containsExactly(new Poll.Outdated(7));
    assertThat(requests).isEmpty();
    assertThat(vacancy.capacity()).isEqualTo(2);
  }

  @Test
  void aTaskOfATypeThatTheWorkerDoesNotTakeIsReleased() {
    poll(new Poll("worker", 2, Set.of(), 5_000, null, Set.of("report"), false));

    live(WORK, false);

    assertThat(vacancy.types()).containsExactly("report");
    assertThat(replies).isEmpty();
    assertThat(abandoned()).containsExactly(Event.RELEASED);
  }

  @Test
  void aLeavingWorkerIsAnsweredAtOnceAndWhatWaitedForItIsReleased() {
    live(WORK, false);

    poll(new Poll("worker", 2, Set.of(), 5_000, null, null, true));

    assertThat(reply().tasks()).isEmpty();
    assertThat(abandoned()).containsExactly(Event.RELEASED);
    assertThat(session.slots(nowMs)).isZero();
  }

  @Test
  void aCancelIsNamedAtOnceAndThenInEveryReplyWithoutCuttingTheWaitShort() {
    handOut();
    poll(TOKEN);

    live(null, true);
    assertThat(reply().cancel()).containsExactly(TOKEN);

    poll(TOKEN);
    pass(4_999);
    assertThat(replies).isEmpty();
    pass(1);
    assertThat(reply().cancel()).containsExactly(TOKEN);
  }

  @Test
  void aStaleAttemptIsNamedAndKeepsItsSlotUntilTheWorkerDropsIt() {
    poll(TOKEN);
    assertThat(requests).containsExactly(new PoolRequest.Verify("worker", List.of(TOKEN), false));

    session.apply(List.of(new AttemptChange.Ended(TOKEN, "worker", false)), nowMs);
    assertThat(reply().cancel()).containsExactly(TOKEN);

    poll(TOKEN);
    assertThat(vacancy.capacity()).isEqualTo(1);
    poll();
    assertThat(vacancy.capacity()).isEqualTo(2);
  }

  @Test
  void aWorkerThatIsSilentForAWholeLeaseIsLost() {
    handOut();

    pass(LEASE_MS - 1);
    session.declareLost(nowMs);
    assertThat(abandoned()).isEmpty();
    pass(1);
    session.declareLost(nowMs);
    assertThat(abandoned()).containsExactly(Event.LOST);
  }

  @Test
  void rule18TheLeaseStartsAfreshAfterThePoolsOwnPause() {
    handOut();

    nowMs += 3 * LEASE_MS;
    session.tick(nowMs);

    pass(LEASE_MS - 1);
    assertThat(session.silent(nowMs)).isFalse();
    pass(1);
    assertThat(session.silent(nowMs)).isTrue();
  }

  @Test
  void rule18AnInheritedAttemptThatIsNeverListedUsesNoAttempt() {
    live(null, false);

    pass(LEASE_MS);
    session.declareLost(nowMs);

    assertThat(abandoned()).containsExactly(Event.RELEASED);
  }

  @Test
  void aShorterLeaseDoesNotLoseAWorkerThatWaitsByTheOldOne() {
    handOut();
    poll(TOKEN);

    session.lease(1_000, nowMs);
    pass(5_500);

    assertThat(reply().leaseMs()).isEqualTo(1_000);
    assertThat(session.silent(nowMs)).isFalse();
  }

  @Test
  void rule18RenewalsKeepALeaseAliveButNotForEver() {
    handOut();

    renewFor(WorkerSession.LONGEST_RENEWAL_MS + LEASE_MS - 1_000);
    assertThat(session.silent(nowMs)).isFalse();
    renewFor(2_000);
    assertThat(session.silent(nowMs)).isTrue();

    session.restartLease(nowMs);
    assertThat(session.silent(nowMs)).isFalse();
  }

  @Test
  void g7EachPollEarnsAWorkerItsRenewalsAgain() {
    handOut();
    renewFor(WorkerSession.LONGEST_RENEWAL_MS);

    poll(TOKEN);
    renewFor(WorkerSession.LONGEST_RENEWAL_MS);

    assertThat(session.silent(nowMs)).isFalse();
  }

  @Test
  void aLargePayloadCountsUntilItIsHandedOut() {
    live(large(), false);
    assertThat(unloaded).isEmpty();

    poll();

    assertThat(reply().tasks()).hasSize(1);
    assertThat(unloaded).containsExactly(TOKEN);
  }

  @Test
  void aWithheldPayloadKeepsItsRoomUntilTheWorkerListsIt() {
    poll();
    live(large().withheld(), false);
    assertThat(reply().tasks()).hasSize(1);
    assertThat(unloaded).isEmpty();

    poll(TOKEN);

    assertThat(unloaded).containsExactly(TOKEN);
  }

  @Test
  void g8ALargePayloadThatNoPollCollectsIsHandedBack() {
    live(large(), false);

    pass(WorkerSession.COLLECT_WITHIN_MS);

    assertThat(abandoned()).containsExactly(Event.RELEASED);
    assertThat(unloaded).containsExactly(TOKEN);
  }

  @Test
  void anAttemptThatIsSentAgainCountsAsHandedOutOnce() {
    live(WORK, false);
    assertThat(firstHandouts).isEmpty();

    poll();
    poll();
    live(WORK, false);

    assertThat(replies).hasSize(2);
    assertThat(firstHandouts).containsExactly(WORK);
  }

  @Test
  void attemptsThatAWorkerLacksAreFetchedAFewAtATime() {
    QueueKey queue = new QueueKey("default", "default", "mail", 0);
    List<Token> tokens =
        IntStream.range(0, 100).mapToObj(i -> new Token(0, TOKEN.key(), i)).toList();
    session.correct(
        tokens.stream()
            .map(token -> new RunningAttempt(token, "worker", queue, 0, 0, 0, false))
            .toList(),
        nowMs);

    poll();
    session.apply(List.of(new AttemptChange.Ended(tokens.get(0), "worker", true)), nowMs);

    assertThat(requests)
        .containsExactly(
            new PoolRequest.Verify("worker", tokens.subList(0, Refetches.AT_ONCE), true),
            new PoolRequest.Verify("worker", List.of(tokens.get(Refetches.AT_ONCE)), true));
  }

  private static Assignment large() {
    return new Assignment(TOKEN, "mail", Bytes.wrap(new byte[900_000]), 1, 0, 0, null);
  }

  private void renewFor(long ms) {
    for (long left = ms; left > 0; left -= 1_000) {
      session.renew(nowMs);
      pass(1_000);
    }
  }

  @Override
  public void vacancy(Vacancy latest) {
    vacancy = latest;
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    requests.add(request);
  }

  @Override
  public void unloaded(List<Token> tokens) {
    unloaded.addAll(tokens);
  }

  @Override
  public void handingOut(Assignment work) {
    firstHandouts.add(work);
  }

  private void handOut() {
    poll();
    live(WORK, false);
    assertThat(reply().tasks()).containsExactly(WORK);
  }

  private void poll(Token... running) {
    poll(new Poll("worker", 2, Set.of(running), 5_000, null, null, false));
  }

  private void poll(Poll poll) {
    session.poll(poll, replies::add, nowMs);
  }

  private void live(@Nullable Assignment work, boolean cancelled) {
    QueueKey queue = new QueueKey("default", "default", "mail", 0);
    RunningAttempt attempt = new RunningAttempt(TOKEN, "worker", queue, 0, 0, 0, cancelled);
    session.apply(List.of(new AttemptChange.Live(attempt, work)), nowMs);
  }

  private void pass(long ms) {
    long endMs = nowMs + ms;
    while (session.nextTickMs(nowMs) <= endMs) {
      nowMs = session.nextTickMs(nowMs);
      session.tick(nowMs);
    }
    nowMs = endMs;
  }

  private Poll.Work reply() {
    assertThat(replies).hasSize(1);
    return (Poll.Work) replies.remove();
  }

  private List<Event> abandoned() {
    return requests.stream()
        .filter(PoolRequest.Abandon.class::isInstance)
        .map(request -> ((PoolRequest.Abandon) request).outcome().event())
        .toList();
  }

  @Test
  void tasksAheadAddToTheRoomButNotToTheSlots() {
    poll(new Poll("worker", 2, Set.of(), 5_000, null, null, false, null, 6));

    assertThat(vacancy.capacity()).isEqualTo(8);
    assertThat(session.slots(nowMs)).isEqualTo(2);
    live(WORK, false);
    assertThat(reply().elastic()).isTrue();

    poll(new Poll("worker", 0, Set.of(TOKEN), 5_000, null, null, false, null, 6));
    assertThat(vacancy.capacity()).isZero();
  }
}
