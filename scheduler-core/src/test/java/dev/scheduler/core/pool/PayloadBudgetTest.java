package dev.scheduler.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.grid.Shared;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Several pools of one instance, each with one partition, draw on one budget. */
class PayloadBudgetTest {
  private static final int MIB = 1 << 20;
  private static final Bytes LARGE = Bytes.wrap(new byte[MIB]);

  private final PayloadBudget budget = new PayloadBudget(16 * MIB);
  private final Deque<Runnable> wakes = new ArrayDeque<>();

  @Test
  void allPoolsTogetherGrantNoMoreThanTheBudgetWhateverTheirWorkersAndSlots() {
    Site manyWorkers = new Site(1_000, 1).offer("big", MIB);
    Site manySlots = new Site(2, 1_000).offer("big", MIB);

    assertThat(manyWorkers.granted("big") + manySlots.granted("big")).isEqualTo(16);
  }

  @Test
  void g8SmallerPayloadsDoNotWaitForLargeOnes() {
    Site site = new Site(2, 1_000).offer("big", MIB);

    assertThat(new Site(1, 100).offer("medium", 32 << 10).granted("medium")).isEqualTo(100);
    assertThat(site.offer("small", PayloadBudget.SMALL_BYTES).granted("small"))
        .isEqualTo(2_000 - 16);
  }

  @Test
  void roomComesFreeWhenAPayloadIsHandedOutAndPoolsTakeItInTurn() {
    Site first = new Site(1, 1_000).offer("big", MIB);
    Site second = new Site(1, 1_000).offer("big", MIB);

    List<Token> started = first.startAll();
    assertThat(first.granted("big") + second.granted("big")).isZero();
    first.pool.unloaded(started);
    settle();

    assertThat(first.granted("big")).isEqualTo(8);
    assertThat(second.granted("big")).isEqualTo(8);
  }

  @Test
  void aPoolThatHasNoUseForItsTurnPassesItOn() {
    Site first = new Site(1, 16).offer("big", MIB);
    Site gone = new Site(1, 100).offer("big", MIB);
    Site last = new Site(1, 100).offer("big", MIB);

    gone.pool.dispatch().vacancy("worker-0", Vacancy.NONE);
    first.account.close();
    settle();

    assertThat(last.granted("big")).isEqualTo(16);
  }

  @Test
  void rule16RoomComesFreeThoughNoWordOfItsPayloadsComes() {
    Site first = new Site(1, 16).offer("big", MIB);
    first.startAll();
    Site second = new Site(1, 100).offer("big", MIB);

    first.pool.tick(20_000);
    settle();

    assertThat(second.granted("big")).isEqualTo(16);
  }

  private void settle() {
    while (!wakes.isEmpty()) {
      wakes.remove().run();
    }
  }

  private final class Site implements Pool.Outbox {
    final PayloadBudget.Account account = budget.open(() -> wakes.add(this::allocate));
    final Pool pool = new Pool(1, this, account, 0);
    private final List<PoolRequest.Grant> grants = new ArrayList<>();
    private long updates;

    Site(int workers, int slots) {
      pool.dispatch().configure(PoolSettings.DEFAULT, new Shared.Policy());
      for (int i = 0; i < workers; i++) {
        pool.dispatch().vacancy("worker-" + i, new Vacancy(slots, null, false));
      }
    }

    Site offer(String type, int bytes) {
      QueueKey queue = new QueueKey("pool", "acme", type, 0);
      update(Map.of(queue, 5_000L), Map.of(queue, bytes), List.of(), List.of());
      return this;
    }

    /** Answers each grant with one large task. */
    List<Token> startAll() {
      List<Token> tokens = new ArrayList<>();
      List<AttemptChange> changes = new ArrayList<>();
      for (PoolRequest.Grant grant : grants) {
        Token token = new Token(0, new TaskKey("acme", "", "id"), grant.number());
        tokens.add(token);
        changes.add(
            new AttemptChange.Live(
                new RunningAttempt(token, grant.worker(), grant.queue(), 0, 0, 0, false),
                new Assignment(token, grant.queue().type(), LARGE, 1, 0, 0, null)));
      }
      List<Long> answered = grants.stream().map(PoolRequest.Grant::number).toList();
      grants.clear();
      update(Map.of(), Map.of(), answered, changes);
      return tokens;
    }

    int granted(String type) {
      return grants.stream()
          .filter(grant -> grant.queue().type().equals(type))
          .mapToInt(PoolRequest.Grant::count)
          .sum();
    }

    @Override
    public void toPartition(int partition, PoolRequest.Body request) {
      if (request instanceof PoolRequest.Grant grant) {
        grants.add(grant);
      }
    }

    @Override
    public void toWorker(String worker, List<AttemptChange> changes) {}

    @Override
    public void retire(String worker) {}

    @Override
    public void bind(String worker, String tenant) {}

    private void update(
        Map<QueueKey, Long> offers,
        Map<QueueKey, Integer> sizes,
        List<Long> answered,
        List<AttemptChange> changes) {
      updates++;
      pool.update(
          new Update(0, 1, updates, updates - 1, 0, offers, answered, changes, sizes, 0, 0), 0);
      allocate();
      settle();
    }

    private void allocate() {
      pool.allocate(0);
    }
  }
}
