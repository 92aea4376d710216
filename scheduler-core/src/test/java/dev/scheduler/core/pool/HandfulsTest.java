package dev.scheduler.core.pool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandfulsTest {
  private static final QueueKey QUEUE = new QueueKey("default", "acme", "mail", 0);

  private final List<List<AttemptChange>> passed = new ArrayList<>();
  private final Handfuls handfuls = new Handfuls((worker, changes) -> passed.add(changes));

  @Test
  void theStartsOfManySmallGrantsGoTogether() {
    allocate(4, 1);

    IntStream.range(0, 4).forEach(this::answer);

    assertThat(passed)
        .containsExactly(IntStream.range(0, 4).mapToObj(HandfulsTest::start).toList());
  }

  @Test
  void largeGrantsDoNotWait() {
    allocate(4, 20);

    answer(0);

    assertThat(passed).containsExactly(List.of(start(0)));
  }

  @Test
  void g8ASlowPartitionHoldsTheOthersUpOnlyForAMoment() {
    allocate(4, 1);
    answer(0);

    assertThat(handfuls.releaseOverdue(Handfuls.USUAL_WAIT_MS - 1)).isOne();
    assertThat(passed).isEmpty();
    handfuls.releaseOverdue(Handfuls.USUAL_WAIT_MS);
    answer(1);

    assertThat(passed).containsExactly(List.of(start(0)), List.of(start(1)));
  }

  @Test
  void whereTheFirstAnswerWasSlowTheOthersGetAsLongAgain() {
    allocate(4, 1);
    handfuls.pass("worker", List.of(start(0)), 200);

    assertThat(handfuls.releaseOverdue(399)).isOne();
    assertThat(passed).isEmpty();
    handfuls.releaseOverdue(400);
    assertThat(passed).containsExactly(List.of(start(0)));
  }

  @Test
  void anEndDoesNotOvertakeItsStart() {
    allocate(4, 1);
    answer(0);
    AttemptChange end = new AttemptChange.Ended(start(0).token(), "worker", false);

    handfuls.pass("worker", List.of(end), 0);

    assertThat(passed).containsExactly(List.of(start(0), end));
  }

  private void allocate(int grants, int tasksEach) {
    IntStream.range(0, grants)
        .forEach(
            number -> handfuls.granted(new PoolRequest.Grant(number, QUEUE, "worker", tasksEach)));
    handfuls.allocated(0);
  }

  private void answer(int number) {
    handfuls.pass("worker", List.of(start(number)), 0);
    handfuls.settled(new PoolRequest.Grant(number, QUEUE, "worker", 1));
  }

  private static AttemptChange start(int number) {
    Token token = new Token(number, new TaskKey("acme", "", "id-" + number), 1);
    return new AttemptChange.Live(
        new RunningAttempt(token, "worker", QUEUE, 0, 0, 0, false),
        new Assignment(token, "mail", Bytes.EMPTY, 1, 0, 0, null));
  }
}
