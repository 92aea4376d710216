package dev.scheduler.bench.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;

/** Doubles the service's partitions under the load. */
record Doubling(Deployment deployment, Api api, Storm storm, Random random) {
  /** How many partitions a run that grows begins with. */
  static final int FOUNDING = Plan.PARTITIONS / 4;

  private static final String PATH = "/v1/cluster/growth";
  private static final int MOST_LATE_SECONDS = 5;
  private static final int LIMIT_SECONDS = 600;
  private static final int DOWN_SECONDS = 6;
  private static final Set<String> SWITCHING = Set.of("warning", "turning", "splitting");

  /** With nothing else wrong, no task may be more than 5 s late for it. */
  void calmly(int partitions) {
    double late =
        storm.episode(
            "growth",
            () -> {
              order(partitions);
              await(partitions, stage -> false);
            });
    if (late > MOST_LATE_SECONDS) {
      throw new BenchException("a task was " + late + " s late for a growth");
    }
  }

  /** An instance is killed while tasks are copied, one while they change homes, and one after. */
  void amidKills(int partitions) {
    storm.episode(
        "growth-with-kills",
        () -> {
          order(partitions);
          Time.pause(1);
          kill();
          await(partitions, SWITCHING::contains);
          kill();
          await(partitions, "tidying"::equals);
          kill();
          await(partitions, stage -> false);
        });
  }

  private void kill() {
    storm.kill(random.nextInt(Deployment.INSTANCES), DOWN_SECONDS);
  }

  /** The wait for producers is long enough that a kill and a restart fit into the copying. */
  private void order(int partitions) {
    api.require("POST", PATH, "{\"partitions\":%d,\"settle\":\"45s\"}".formatted(partitions));
    deployment.topicPartitions = partitions;
  }

  /** Returns at a wanted stage, or when the growth is over. */
  private void await(int partitions, Predicate<String> wanted) {
    for (long began = System.nanoTime();
        Time.secondsSince(began) < LIMIT_SECONDS;
        Time.pause(0.1)) {
      JsonNode growth = api.require("GET", PATH, "");
      String stage = growth.path("stage").asText();
      if (wanted.test(stage)
          || (stage.equals("steady") && growth.path("partitions").asInt() == partitions)) {
        return;
      }
    }
    throw new BenchException(
        "the growth has not ended in " + LIMIT_SECONDS + " s: " + api.require("GET", PATH, ""));
  }
}
