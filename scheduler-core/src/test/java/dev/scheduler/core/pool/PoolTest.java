package dev.scheduler.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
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
    offer(1, Map.of());
    requests.clear();
  }

  @Test
  void g8OneTenantsBacklogLeavesSlotsForAnother() {
    QueueKey small = new QueueKey("default", "small", "mail", 0);
    offer(0, Map.of(MAIL, 1_000_000L, small, 2L));

    assertThat(grant(new Appetite(8, null))).isEqualTo(Map.of(MAIL, 6, small, 2));
  }

  @Test
  void theHigherPriorityGoesFirstWithinATenant() {
    QueueKey urgent = new QueueKey("default", "acme", "mail", 5);
    offer(0, Map.of(MAIL, 10L, urgent, 3L));

    assertThat(grant(new Appetite(4, null))).isEqualTo(Map.of(MAIL, 1, urgent, 3));
  }

  @Test
  void g8ATypeThatNoWorkerTakesWaitsAndHoldsUpNoOther() {
    offer(0, Map.of(MAIL, 1L, new QueueKey("default", "acme", "new", 9), 10L));

    assertThat(grant(new Appetite(4, Set.of("mail")))).isEqualTo(Map.of(MAIL, 1));
    assertThat(pool.ready()).isEqualTo(10);
  }

  @Test
  void rule16AnUnansweredGrantGivesItsSlotsToAnotherPartition() {
    offer(0, Map.of(MAIL, 2L));
    grant(new Appetite(2, null));
    pool.update(new Update(1, 1, 2, 1, 0, Map.of(MAIL, 2L), List.of(), List.of()), 0);
    requests.clear();

    pool.tick(6_000);
    pool.allocate(6_000);

    assertThat(requests)
        .containsExactly(new PoolRequest.Resync(1), new PoolRequest.Grant(2, MAIL, "worker", 2));
  }

  @Test
  void rule16AMissedUpdateIsNoticedAtTheNextOne() {
    pool.update(new Update(1, 1, 3, 2, 0, Map.of(), List.of(), List.of()), 0);

    assertThat(requests).containsExactly(new PoolRequest.Resync(0));
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    requests.add(request);
  }

  @Override
  public void toWorker(String worker, List<News> news) {}

  private void offer(int partition, Map<QueueKey, Long> offers) {
    pool.update(new Update(partition, 1, 1, Update.FULL, 0, offers, List.of(), List.of()), 0);
  }

  private Map<QueueKey, Integer> grant(Appetite appetite) {
    pool.appetite("worker", appetite);
    pool.allocate(0);
    return requests.stream()
        .map(PoolRequest.Grant.class::cast)
        .collect(
            Collectors.toMap(PoolRequest.Grant::queue, PoolRequest.Grant::count, Integer::sum));
  }
}
