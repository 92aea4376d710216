package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timer;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.ScheduleQueries;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Schedules that fire while the faults last. Each id is the schedule's overlap policy. */
final class Recurring {
  private static final long EVERY_MS = 3_000;
  private static final long JITTER_MS = 700;
  private static final long LONGEST_FINISH_MS = 600_000;

  private final World world;
  private final Timeline timeline;
  private final Cluster cluster;
  private final Map<ScheduleKey, Plan> plans = new LinkedHashMap<>();

  Recurring(World world, Cluster cluster) {
    this.world = world;
    this.cluster = cluster;
    timeline = world.timeline();
  }

  static boolean made(TaskKey key) {
    return key.id().contains("@");
  }

  /** What is wrong with a new run, or null. */
  static @Nullable String fault(@Nullable Task old, Task run, List<Task> tasks) {
    List<String> parts = List.of(run.key().id().split("@"));
    long lateMs = run.spec().runAtMs() - Times.parseMs(parts.get(1));
    if (old != null) {
      return "a time has a second task";
    }
    if (lateMs < 0 || lateMs > JITTER_MS) {
      return "G2: it is not due at its time";
    }
    boolean overlaps =
        tasks.stream()
            .anyMatch(task -> task.open() && task.key().id().startsWith(parts.get(0) + "@"));
    return overlaps && !parts.get(0).equals(Plan.Overlap.ALLOW.name())
        ? "the run before it is not final"
        : null;
  }

  void start(long forMs) {
    for (Plan.Overlap overlap : Plan.Overlap.values()) {
      Timing timing =
          new Timing("", EVERY_MS, "UTC", timeline.nowMs() + 4_000, timeline.nowMs() + forMs);
      Plan.Missed missed =
          overlap == Plan.Overlap.SKIP
              ? timeline.oneOf(List.of(Plan.Missed.values()))
              : Plan.Missed.ALL;
      ScheduleKey key = new ScheduleKey("acme", overlap.name());
      plans.put(
          key,
          new Plan(timing, overlap, missed, JITTER_MS, timeline.oneOf(List.of("", "nightly"))));
      save(key);
    }
  }

  /**
   * Waits until they have ended. Those that may neither skip nor miss must then have a task for
   * each time.
   */
  void finish() {
    long limitMs = timeline.nowMs() + LONGEST_FINISH_MS;
    for (ScheduleKey key : plans.keySet()) {
      Schedule schedule = read(key);
      while (schedule.nextMs() != Cron.NEVER
          || !schedule.queued().isEmpty()
          || !schedule.owed().isEmpty()) {
        timeline.check(timeline.nowMs() < limitMs, "no progress on %s", schedule);
        timeline.runFor(2_000);
        schedule = read(key);
      }
      // Its last runs may still be in the post.
      timeline.runFor(2_000);
      Plan plan = schedule.plan();
      if (plan.overlap() != Plan.Overlap.SKIP) {
        schedule
            .series()
            .from(schedule.savedAtMs() + 1)
            .mapToObj(atMs -> key.run(plan.orderingKey(), atMs))
            .forEach(
                run -> timeline.check(world.model().get(run) != null, "%s was never made", run));
      }
    }
    List<Task> listed =
        timeline
            .await(
                new ScheduleQueries(cluster.partitions()).list(new ScheduleKey("", ""), false, 10))
            .timers();
    timeline.check(listed.size() == plans.size(), "the list of schedules is %s", listed);
  }

  private void save(ScheduleKey key) {
    TaskSpec spec =
        new TaskSpec(
            "mail",
            "default",
            0,
            Bytes.utf8("0"),
            0,
            new RetryPolicy(2, 500, 500),
            3_000,
            null,
            null,
            null);
    Futures.orElse(
        cluster
            .partitions()
            .callHome(key.timer(), new ScheduleCall.Save(key, plans.get(key), spec, null, false)),
        error -> timeline.after(500, () -> save(key)));
  }

  private Schedule read(ScheduleKey key) {
    Answer answer =
        timeline.await(
            cluster
                .partitions()
                .callHome(key.timer(), new ScheduleCall.Steer(key, ScheduleCall.Verb.READ, 0)));
    return Timer.read(((Answer.Found) answer).task());
  }
}
