package dev.scheduler.core.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How tasks have moved lately, against the stretch before.
 *
 * @param spanMs the length of each stretch
 */
public record Flow(Sample recent, Sample before, long spanMs) {
  private static final long SLOW_STORE_MS = 300;

  /** Takes the newest {@code count} samples, and as many before them. */
  public static Flow of(List<Sample> samples, int count, long stepMs) {
    int split = Math.max(0, samples.size() - count);
    return new Flow(
        Sample.sum(samples.subList(split, samples.size())),
        Sample.sum(samples.subList(Math.max(0, split - count), split)),
        count * stepMs);
  }

  public long delayMs() {
    return recent.mean(Measure.DELAY_MS, Measure.STARTED);
  }

  public long fetchDelayMs() {
    return recent.mean(Measure.FETCH_MS, Measure.READ);
  }

  public long perSecond() {
    return Math.round(1e3 * recent.get(Measure.STARTED) / spanMs);
  }

  public boolean storeSlow() {
    return recent.get(Measure.STORE_CALLS) >= 3
        && recent.mean(Measure.STORE_MS, Measure.STORE_CALLS) >= SLOW_STORE_MS;
  }

  public boolean throughputRose() {
    return 2 * recent.get(Measure.STARTED) > 3 * before.get(Measure.STARTED);
  }

  /**
   * The stage that holds tasks back, or null if they are on time. A slow store makes the stages
   * before and after it wait too, so it is the source whatever they show.
   */
  public @Nullable String source() {
    if (storeSlow()) {
      return "storing";
    }
    if (delayMs() < Punctuality.ON_TIME_MS) {
      return null;
    }
    if (2 * recent.mean(Measure.AWAY_MS, Measure.STARTED) >= delayMs()) {
      return "takeover";
    }
    long keyMs = recent.mean(Measure.KEY_MS, Measure.STARTED);
    long poolMs = recent.mean(Measure.POOL_MS, Measure.STARTED);
    if (2 * (keyMs + poolMs) >= delayMs()) {
      return keyMs > poolMs ? "ordering-key" : "pool";
    }
    return 2 * fetchDelayMs() >= delayMs() - keyMs - poolMs ? "kafka" : "producer";
  }

  public String summary() {
    String span = Words.time(spanMs);
    if (recent.get(Measure.STARTED) == 0) {
      return recent.get(Measure.READ) == 0
          ? "No record was read and no task started in the last " + span + "."
          : "%s read in the last %s, and no task started."
              .formatted(Words.count(recent.get(Measure.READ), "record"), span);
    }
    String figures =
        "%s started in the last %s, on average %s after runAt; records spent %s in Kafka."
            .formatted(
                Words.count(recent.get(Measure.STARTED), "task"),
                span,
                Words.time(delayMs()),
                Words.time(fetchDelayMs()));
    String source = source();
    if (source == null) {
      return figures;
    }
    String where =
        switch (source) {
          case "storing" -> "The source is Cassandra, which every other stage waits for.";
          case "kafka" -> "The delay is in Kafka: intake is behind, or producers send late.";
          case "takeover" ->
              "The tasks were due before this instance took their partitions over, as after downtime.";
          case "producer" ->
              "The service is not slow: the tasks were overdue when they were published.";
          case "ordering-key" -> "The delay is not in Kafka: tasks waited for their ordering keys.";
          default ->
              "The delay is not in Kafka: tasks waited in their pools, for a slot or a limit.";
        };
    return figures
        + " "
        + where
        + (throughputRose()
            ? " Throughput rose with it (from %s), which points to more load."
                .formatted(Words.count(before.get(Measure.STARTED), "task"))
            : " Throughput did not rise with it (%s before), which points to a slower stage."
                .formatted(Words.count(before.get(Measure.STARTED), "task")));
  }
}
