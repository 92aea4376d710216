package dev.scheduler.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.simulation.Faults.Kind;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs seeds 0 to 11, and a few that follow from the commit. {@code -Dsimulation.seeds=1000} runs
 * more seeds. {@code -Dsimulation.seed=17} starts from that one, and by default runs no other;
 * {@code -Dsimulation.trace=true} prints its steps.
 */
class SimulationTest {
  private static final int FIXED_SEEDS = 12;
  private static final int COMMIT_SEEDS = 3;
  private static final int GROWING_SEEDS = 4;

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
  void theGuaranteesHoldWhileThePartitionsDoubleTwice() {
    int redrawn = 0;
    for (Setup setup : List.of(Setup.AMPLE_MEMORY, Setup.SOME_MEMORY, Setup.THREE_TASKS)) {
      redrawn +=
          run(setup.growing(), chosenSeeds().orElseGet(() -> LongStream.range(0, GROWING_SEEDS)))
              .mapToInt(world -> world.faults().redrawnAmidFaults)
              .sum();
    }

    assertThat(redrawn).as("splits and inheritances before the faults ended").isPositive();
  }

  @Test
  void withoutTheFenceAFormerOwnerConfirmsWhatIsNotDurable() {
    // Some seeds end sooner, when a new owner finds that a log does not match its seal.
    Pattern broken = Pattern.compile("-Dsimulation.seed=\\d+ .* ms: (G\\d|rule 1)");

    Optional<String> violation =
        LongStream.range(0, 50)
            .mapToObj(
                seed ->
                    catchThrowableOfType(
                        Violation.class, () -> Simulation.run(Setup.NO_FENCE, seed)))
            .filter(Objects::nonNull)
            .map(Violation::getMessage)
            .filter(broken.asPredicate())
            .findFirst();

    assertThat(violation).as("a seed that breaks a guarantee or rule 1").isPresent();
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    World first = Simulation.run(Setup.SOME_MEMORY, 1);
    World second = Simulation.run(Setup.SOME_MEMORY, 1);

    assertThat(second.timeline().steps()).isEqualTo(first.timeline().steps());
    assertThat(second.model().tasks()).isEqualTo(first.model().tasks());
  }

  private static Optional<LongStream> chosenSeeds() {
    Long chosen = Long.getLong("simulation.seed");
    Integer count = Integer.getInteger("simulation.seeds");
    long first = chosen == null ? 0 : chosen;
    return chosen == null && count == null
        ? Optional.empty()
        : Optional.of(LongStream.range(first, first + (count == null ? 1 : count)));
  }

  private static void runSeeds(Setup setup) {
    if (chosenSeeds().isPresent()) {
      run(setup, chosenSeeds().get()).forEach(world -> {});
      return;
    }
    Set<Event> events = EnumSet.noneOf(Event.class);
    Set<Kind> faults = EnumSet.noneOf(Kind.class);
    for (World world : run(setup, LongStream.range(0, FIXED_SEEDS)).toList()) {
      events.addAll(world.model().events);
      faults.addAll(world.faults().struck);
    }
    // Runs in which little happens would prove little. Only damage to stored rows makes a step of
    // DEAD, and none is done here, so that step must not happen.
    assertThat(events).isEqualTo(EnumSet.complementOf(EnumSet.of(Event.DEAD)));
    assertThat(faults).containsExactly(Kind.values());
    run(setup, commitSeeds()).forEach(world -> {});
  }

  /** Runs share nothing, so each core takes some. */
  private static Stream<World> run(Setup setup, LongStream seeds) {
    return seeds.parallel().mapToObj(seed -> Simulation.run(setup, seed));
  }

  /**
   * Seeds that differ from commit to commit. Outside a git checkout they are the next fixed ones.
   */
  private static LongStream commitSeeds() {
    long first = FIXED_SEEDS;
    try {
      Process git =
          new ProcessBuilder("git", "rev-parse", "HEAD").redirectErrorStream(true).start();
      String hash = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
      if (hash.matches("[0-9a-f]{40,}")) {
        first = Long.parseLong(hash.substring(0, 12), 16);
      }
    } catch (IOException e) {
      System.out.println("The simulation runs fixed seeds only, since git cannot be run: " + e);
    }
    return LongStream.range(first, first + COMMIT_SEEDS);
  }
}
