package dev.scheduler.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.grid.Shared;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PoolTest implements Pool.Outbox {
  private static final QueueKey MAIL = new QueueKey("default", "acme", "mail", 0);

  private final List<PoolRequest.Body> requests = new ArrayList<>();
  private final Pool pool = new Pool(2, this, 0);

  @BeforeEach
  void forgetTheFirstResyncs() {
    pool.dispatch().configure(PoolSettings.DEFAULT, new Shared.Policy());
    offer(1, Map.of());
    requests.clear();
  }

  @Test
  void g8OneTenantsBacklogLeavesSlotsForAnother() {
    QueueKey small = new QueueKey("default", "small", "mail", 0);
    offer(0, Map.of(MAIL, 1_000_000L, small, 2L));

    assertThat(grant(new Vacancy(8, null, false))).isEqualTo(Map.of(MAIL, 6, small, 2));
  }

  @Test
  void theHigherPriorityGoesFirstWithinATenant() {
    QueueKey urgent = new QueueKey("default", "acme", "mail", 5);
    offer(0, Map.of(MAIL, 10L, urgent, 3L));

    assertThat(grant(new Vacancy(4, null, false))).isEqualTo(Map.of(MAIL, 1, urgent, 3));
  }

  @Test
  void g8ATypeThatNoWorkerTakesWaitsAndHoldsUpNoOther() {
    offer(0, Map.of(MAIL, 1L, new QueueKey("default", "acme", "new", 9), 10L));

    assertThat(grant(new Vacancy(4, Set.of("mail"), false))).isEqualTo(Map.of(MAIL, 1));
    assertThat(pool.ready()).isEqualTo(10);
  }

  @Test
  void rule16AnUnansweredGrantGivesItsSlotsToAnotherPartition() {
    offer(0, Map.of(MAIL, 2L));
    grant(new Vacancy(2, null, false));
    pool.update(new Update(1, 1, 2, 1, 0, Map.of(MAIL, 2L), List.of(), List.of()), 0);
    requests.clear();

    pool.tick(6_000);
    pool.allocate(6_000);

    assertThat(requests)
        .containsExactly(
            new PoolRequest.Resync(1, 2),
            new PoolRequest.Grant(2, MAIL, "worker", 2, PayloadBudget.SMALL_BYTES, 1));
  }

  @Test
  void aCapCountsTheAttemptsThatAMovedPoolInheritsAndWaitsToHearOfThem() {
    Pool moved = cappedPool(2, "2", 0);
    moved.update(new Update(0, 1, 1, Update.FULL, 0, Map.of(MAIL, 10L), List.of(), List.of()), 0);
    requests.clear();

    moved.allocate(0);
    assertThat(requests).isEmpty();

    RunningAttempt inherited =
        new RunningAttempt(
            new Token(1, new TaskKey("acme", "", "a"), 1), "other", MAIL, 0, 0, 0, false);
    moved.update(
        new Update(
            1,
            1,
            1,
            Update.FULL,
            0,
            Map.of(),
            List.of(),
            List.of(new AttemptChange.Live(inherited, null))),
        0);
    moved.allocate(0);
    assertThat(requests)
        .containsExactly(new PoolRequest.Grant(1, MAIL, "worker", 1, PayloadBudget.SMALL_BYTES, 1));
  }

  @Test
  void rule16ACapDoesNotTrustALateUpdateThatWasMadeForAnEarlierPool() {
    new Pool(1, this, 1_000);
    long earlier = lastResync();
    Pool moved = cappedPool(1, "1", 2_000);
    long own = lastResync();
    requests.clear();

    moved.update(fullUpdate(1, earlier), 2_000);
    moved.update(fullUpdate(2, 0), 2_000);
    moved.allocate(2_000);
    assertThat(moved.reconciling()).isTrue();
    assertThat(requests).isEmpty();

    moved.update(fullUpdate(3, own), 2_000);
    moved.allocate(2_000);
    assertThat(requests).singleElement().isInstanceOf(PoolRequest.Grant.class);
  }

  @Test
  void rule16APoolAsksAgainUntilAnUpdateAnswersIt() {
    Pool moved = cappedPool(1, "1", 2_000);
    moved.update(fullUpdate(1, 0), 2_000);
    requests.clear();

    moved.tick(8_000);
    moved.update(fullUpdate(2, lastResync()), 8_000);

    assertThat(moved.reconciling()).isFalse();
  }

  @Test
  void anUnansweredGrantStillCountsAgainstACap() {
    pool.dispatch()
        .configure(
            PoolSettings.of(List.of(new Edit(Section.TYPES, "mail", Field.MAX_RUNNING, "2"))),
            new Shared.Policy());
    offer(0, Map.of(MAIL, 2L));
    grant(new Vacancy(8, null, false));
    pool.update(new Update(1, 1, 2, 1, 0, Map.of(MAIL, 2L), List.of(), List.of()), 0);
    requests.clear();

    pool.tick(6_000);
    pool.allocate(6_000);

    assertThat(requests).containsExactly(new PoolRequest.Resync(1, 2));
  }

  @Test
  void rule16AMissedUpdateIsNoticedAtTheNextOne() {
    pool.update(new Update(1, 1, 3, 2, 0, Map.of(), List.of(), List.of()), 0);

    assertThat(requests).containsExactly(new PoolRequest.Resync(0, 2));
  }

  @Test
  void aGrantThatIsAnsweredLateWasNotLost() {
    grantAndWaitTooLong();

    assertThat(pool.update(new Update(0, 1, 2, 1, 1, Map.of(), List.of(1L), List.of()), 6_000))
        .isFalse();
    assertThat(pool.update(answerToResync(2, List.of()), 6_000)).isFalse();
  }

  @Test
  void aGrantThatStillWaitedAtThePartitionWasNotLost() {
    grantAndWaitTooLong();

    assertThat(pool.update(answerToResync(2, List.of(1L)), 6_000)).isFalse();
  }

  @Test
  void rule16AGrantThatIsUnansweredWhenALaterResyncIsAnsweredWasLost() {
    grantAndWaitTooLong();

    assertThat(pool.update(answerToResync(2, List.of()), 6_000)).isTrue();
  }

  @Test
  void aResyncThatIsAnsweredLateWasNotLost() {
    pool.tick(6_000);

    assertThat(pool.update(answerToResync(1, List.of()), 6_000)).isFalse();
    assertThat(
            pool.update(
                new Update(0, 1, 4, Update.FULL, 0, Map.of(), List.of(), List.of(), null, 2, 0),
                6_000))
        .isFalse();
  }

  @Test
  void rule16AResyncWhoseRepeatIsAnsweredFirstWasLost() {
    pool.tick(6_000);

    assertThat(pool.update(answerToResync(2, List.of()), 6_000)).isTrue();
  }

  @Test
  void aTypeThatAWorkerNamesLaterIsFoundAmongManyOthers() {
    Map<QueueKey, Long> offers = new HashMap<>(Map.of(MAIL, 2L));
    for (int i = 0; i < 1_000; i++) {
      offers.put(new QueueKey("default", "acme", "type-" + i, 9), 1L);
    }
    offer(0, offers);

    assertThat(grant(new Vacancy(4, Set.of("mail"), false))).isEqualTo(Map.of(MAIL, 2));
  }

  @Test
  void aPoolIsNotAtRestWhileARateRemembersAStart() {
    pool.dispatch()
        .configure(
            PoolSettings.of(List.of(new Edit(Section.TYPES, "mail", Field.RATE, "1/h"))),
            new Shared.Policy());
    pool.dispatch().useRate(MAIL, 1);

    pool.tick(3_000_000);
    assertThat(pool.dispatch().atRest()).isFalse();
    pool.tick(3_700_000);
    assertThat(pool.dispatch().atRest()).isTrue();
  }

  private void grantAndWaitTooLong() {
    offer(0, Map.of(MAIL, 2L));
    grant(new Vacancy(2, null, false));
    pool.tick(6_000);
  }

  private Pool cappedPool(int partitions, String maxRunning, long nowMs) {
    Pool capped = new Pool(partitions, this, nowMs);
    capped
        .dispatch()
        .configure(
            PoolSettings.of(
                List.of(new Edit(Section.TENANTS, "acme", Field.MAX_RUNNING, maxRunning))),
            new Shared.Policy());
    capped.dispatch().vacancy("worker", new Vacancy(8, null, false));
    return capped;
  }

  private long lastResync() {
    return ((PoolRequest.Resync) requests.get(requests.size() - 1)).number();
  }

  private static Update fullUpdate(long number, long resync) {
    return new Update(
        0, 1, number, Update.FULL, 0, Map.of(MAIL, 10L), List.of(), List.of(), null, resync, 1);
  }

  private static Update answerToResync(long resync, List<Long> answered) {
    return new Update(0, 1, 3, Update.FULL, 1, Map.of(), answered, List.of(), null, resync, 0);
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    requests.add(request);
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> changes) {}

  @Override
  public void retire(String worker) {}

  @Override
  public void bind(String worker, String tenant) {}

  private void offer(int partition, Map<QueueKey, Long> offers) {
    pool.update(new Update(partition, 1, 1, Update.FULL, 0, offers, List.of(), List.of()), 0);
  }

  private Map<QueueKey, Integer> grant(Vacancy vacancy) {
    pool.dispatch().vacancy("worker", vacancy);
    pool.allocate(0);
    return requests.stream()
        .map(PoolRequest.Grant.class::cast)
        .collect(
            Collectors.toMap(PoolRequest.Grant::queue, PoolRequest.Grant::count, Integer::sum));
  }
}
