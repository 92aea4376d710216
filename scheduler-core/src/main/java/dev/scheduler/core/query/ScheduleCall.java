package dev.scheduler.core.query;

import dev.scheduler.core.model.schedule.Order;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call about schedules, or from a schedule to the homes of its runs. */
public sealed interface ScheduleCall<R> extends Call<R> {
  /** Answers these calls. */
  interface ScheduleHandler {
    void save(Save save, Consumer<Saved> reply);

    void steer(Steer steer, Consumer<Answer> reply);

    void names(Keys keys, Consumer<List<ScheduleKey>> reply);

    void summaries(List<ScheduleKey> keys, Consumer<List<Task>> reply);

    void make(List<Runs> runs, Consumer<Boolean> reply);

    void fill(Fill fill, Consumer<Integer> reply);

    void statuses(List<TaskKey> keys, Consumer<Map<TaskKey, Status>> reply);
  }

  /** What a {@link Save} did, or would do. */
  enum Effect {
    CREATED,
    UPDATED,
    UNCHANGED
  }

  enum Verb {
    READ,
    PAUSE,
    RESUME,
    RUN,
    DELETE
  }

  record Saved(Task timer, Effect effect) {}

  /** Runs of one schedule. */
  record Runs(TaskSpec spec, List<Order> orders) {}

  /** Creates or changes a schedule. With no {@code paused}, that stays as it is. */
  record Save(ScheduleKey key, Plan plan, TaskSpec spec, @Nullable Boolean paused, boolean dryRun)
      implements ScheduleCall<Saved> {
    @Override
    public void run(Handler handler, Consumer<Saved> reply) {
      handler.schedules().save(this, reply);
    }
  }

  /**
   * Gives the schedule's timer as it then is, or as it last was if it is deleted.
   *
   * @param askedAtMs names a run by hand, so that asking again makes no second one
   */
  record Steer(ScheduleKey key, Verb verb, long askedAtMs) implements ScheduleCall<Answer> {
    @Override
    public void run(Handler handler, Consumer<Answer> reply) {
      handler.schedules().steer(this, reply);
    }
  }

  /** Gives the first names after one, in order. Some may be of schedules that are gone. */
  record Keys(ScheduleKey after, boolean sameTenant, int limit)
      implements ScheduleCall<List<ScheduleKey>> {
    @Override
    public void run(Handler handler, Consumer<List<ScheduleKey>> reply) {
      handler.schedules().names(this, reply);
    }
  }

  /** Gives the timers of those that exist, without their payloads. */
  record Summaries(List<ScheduleKey> keys) implements ScheduleCall<List<Task>> {
    @Override
    public void run(Handler handler, Consumer<List<Task>> reply) {
      handler.schedules().summaries(keys, reply);
    }
  }

  /** Makes the tasks that do not exist yet. */
  record Make(List<Runs> runs) implements ScheduleCall<Boolean> {
    @Override
    public void run(Handler handler, Consumer<Boolean> reply) {
      handler.schedules().make(runs, reply);
    }
  }

  /** Makes the runs of a backfill that do not exist, in order, and gives how many those are. */
  record Fill(Runs runs, boolean dryRun) implements ScheduleCall<Integer> {
    @Override
    public void run(Handler handler, Consumer<Integer> reply) {
      handler.schedules().fill(this, reply);
    }
  }

  /** Gives the status of each task that exists. */
  record Statuses(List<TaskKey> keys) implements ScheduleCall<Map<TaskKey, Status>> {
    @Override
    public void run(Handler handler, Consumer<Map<TaskKey, Status>> reply) {
      handler.schedules().statuses(keys, reply);
    }
  }
}
