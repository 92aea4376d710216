package dev.scheduler.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.simulation.Faults.Kind;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * {@code -Dsimulation.seeds=1000} runs more seeds. {@code -Dsimulation.seed=17} starts from that
 * one, and by default runs no other; {@code -Dsimulation.trace=true} prints its steps.
 */
class SimulationTest {
  private static final int DEFAULT_SEEDS = 12;

  @Test
  void theGuaranteesHoldWithAmpleMemory() {
    runSeeds(Setup.AMPLE_MEMORY);
  }

  @Test
  void theGuaranteesHoldWithMemoryForSomeOfTheTasks() {
    runSeeds(Setup.SOME_MEMORY);
  }

  @Test
  void theGuaranteesHoldWithMemoryForThreeTasks() {
    runSeeds(Setup.THREE_TASKS);
  }

  @Test
  void withoutTheFenceAFormerOwnerConfirmsWhatIsNotDurable() {
    assertThatThrownBy(
            () -> LongStream.range(0, 50).forEach(seed -> Simulation.run(Setup.NO_FENCE, seed)))
        .isInstanceOf(Violation.class)
        .hasMessageFindingMatch("-Dsimulation.seed=\\d+ .* ms: (G\\d|rule 1)");
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    World first = Simulation.run(Setup.SOME_MEMORY, 1);
    World second = Simulation.run(Setup.SOME_MEMORY, 1);

    assertThat(second.timeline().steps()).isEqualTo(first.timeline().steps());
    assertThat(second.model().tasks()).isEqualTo(first.model().tasks());
  }

  private static void runSeeds(Setup setup) {
    Long chosen = Long.getLong("simulation.seed");
    long first = chosen == null ? 0 : chosen;
    int count = Integer.getInteger("simulation.seeds", chosen == null ? DEFAULT_SEEDS : 1);
    Set<Event> events = EnumSet.noneOf(Event.class);
    Set<Kind> faults = EnumSet.noneOf(Kind.class);
    for (long seed = first; seed < first + count; seed++) {
      World world = Simulation.run(setup, seed);
      events.addAll(world.model().events);
      faults.addAll(world.faults().struck);
    }
    if (count >= DEFAULT_SEEDS) {
      // Runs in which little happens would prove little. Only damage makes a step of DEAD.
      assertThat(events).isEqualTo(EnumSet.complementOf(EnumSet.of(Event.DEAD)));
      assertThat(faults).containsExactly(Kind.values());
    }
  }
}
