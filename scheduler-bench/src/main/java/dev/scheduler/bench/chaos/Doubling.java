package dev.scheduler.bench.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.util.Random;
import java.util.function.Predicate;

/** Doubles the service's partitions under the load. */
record Doubling(Deployment deployment, Api api, Storm storm, Random random, PrintWriter out) {
  /** How many partitions a run that grows begins with. */
  static final int FOUNDING = Plan.PARTITIONS / 4;

  private static final String PATH = "/v1/cluster/growth";
  private static final int MOST_LATE_SECONDS = 5;
  private static final int LIMIT_SECONDS = 600;
  private static final int DOWN_SECONDS = 6;
  private static final int SLOW = 100;
  private static final int FAST = 4_000;

  /** With nothing else wrong, no task may be more than 5 s late for it. */
  void calmly(int partitions) {
    double late =
        storm.episode(
            "growth",
            () -> {
              order(partitions, FAST, "15s");
              await(Doubling::over);
            });
    if (late > MOST_LATE_SECONDS) {
      throw new BenchException("a task was " + late + " s late for a growth");
    }
  }

  /**
   * An instance is killed while tasks are copied, one while they change homes, and one while their
   * old rows are deleted. A slow rate makes the first and the last of those stages wait for their
   * kills.
   */
  void amidKills(int partitions) {
    storm.episode(
        "growth-with-kills",
        () -> {
          order(partitions, SLOW, "1h");
          Time.pause(3);
          killIn(await(growth -> true));
          order(partitions, FAST, "1h");
          await(growth -> growth.path("waitingFor").asText().equals("producers"));
          order(partitions, SLOW, "0");
          killIn(await(growth -> !growth.path("stage").asText().matches("copying|warning")));
          killIn(await(growth -> growth.path("stage").asText().matches("tidying|steady")));
          order(partitions, FAST, "0");
          await(Doubling::over);
        });
  }

  private void killIn(JsonNode growth) {
    out.println("  the growth is at the stage " + growth.path("stage").asText());
    storm.kill(random.nextInt(Deployment.INSTANCES), DOWN_SECONDS);
  }

  private void order(int partitions, int rate, String settle) {
    api.require(
        "POST",
        PATH,
        "{\"partitions\":%d,\"rate\":%d,\"settle\":\"%s\"}".formatted(partitions, rate, settle));
    deployment.topicPartitions = partitions;
  }

  private static boolean over(JsonNode growth) {
    return growth.path("stage").asText().equals("steady");
  }

  private JsonNode await(Predicate<JsonNode> wanted) {
    for (long began = System.nanoTime(); ; ) {
      JsonNode growth = api.require("GET", PATH, "");
      if (wanted.test(growth)) {
        return growth;
      } else if (Time.secondsSince(began) > LIMIT_SECONDS) {
        throw new BenchException(
            "the growth has not moved on in " + LIMIT_SECONDS + " s: " + growth);
      }
      Time.pause(growth.path("waitingFor").asText().equals("partitions") ? 0.03 : 0.3);
    }
  }
}
