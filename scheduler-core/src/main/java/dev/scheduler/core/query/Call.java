package dev.scheduler.core.query;

import dev.scheduler.core.diagnosis.Checkup;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A question or an order for one partition. Its answer waits for a fenced commit. */
public sealed interface Call<R>
    permits Call.Reach,
        Call.Epoch,
        Call.Report,
        Call.Find,
        Call.Act,
        Call.Scan,
        Call.Visit,
        Call.Check,
        Call.Head,
        Call.Stamp,
        ScheduleCall,
        FlowCall,
        BackupCall,
        GrowthCall,
        Call.Collect,
        TenantCall {
  void run(Handler handler, Consumer<R> reply);

  /** Whether its answer holds only if its caller knew which tasks the partition has (rule 30). */
  default boolean aboutTasks() {
    return true;
  }

  /** Answers calls. */
  interface Handler {
    TopicPosition position();

    void stamp(Consumer<Long> reply);

    ScheduleCall.ScheduleHandler schedules();

    FlowCall.FlowHandler flows();

    TenantCall.TenantHandler tenants();

    void backup(BackupCall call, Consumer<BackupCall.Part> reply);

    void grow(GrowthCall call, Consumer<GrowthCall.Part> reply);

    void collect(List<Token> tokens, Consumer<List<Assignment>> reply);

    void checkup(long stuckMs, Consumer<Checkup> reply);

    void head(TaskKey key, Consumer<Answer> reply);

    void epoch(Consumer<Long> reply);

    void report(Report report, Consumer<List<Boolean>> reply);

    void find(Find find, Consumer<List<TaskKey>> reply);

    void act(Act act, Consumer<Answer> reply);

    void scan(Scan scan, Consumer<Candidates> reply);

    void visit(Visit visit, Consumer<List<Task>> reply);
  }

  /** A worker's word on an attempt. */
  record Result(Token token, Outcome outcome, @Nullable News news) {
    public Result(Token token, Outcome outcome) {
      this(token, outcome, null);
    }

    /** An attempt's end is worth more than its last progress, which format 1 cannot store. */
    public Result withoutMereProgress() {
      boolean mere =
          news != null && news.steps().isEmpty() && news.request() == null && news.fault() == null;
      return mere && outcome.event() != Event.PROGRESSED ? new Result(token, outcome) : this;
    }
  }

  /** Gives how far the partition has read, and waits for no commit. */
  record Reach() implements Call<TopicPosition> {
    @Override
    public boolean aboutTasks() {
      return false;
    }

    @Override
    public void run(Handler handler, Consumer<TopicPosition> reply) {
      reply.accept(handler.position());
    }
  }

  /** Gives the owner's epoch, after checking that it still holds. */
  record Epoch() implements Call<Long> {
    @Override
    public boolean aboutTasks() {
      return false;
    }

    @Override
    public void run(Handler handler, Consumer<Long> reply) {
      handler.epoch(reply);
    }
  }

  /** Gives a time that no task of the partition has ended after. */
  record Stamp() implements Call<Long> {
    @Override
    public void run(Handler handler, Consumer<Long> reply) {
      handler.stamp(reply);
    }
  }

  /**
   * Says of each result whether it is accepted, rather than stale.
   *
   * @param unhurried whether the answer may wait a moment for a commit that is made anyway
   */
  record Report(List<Result> results, boolean unhurried) implements Call<List<Boolean>> {
    public Report(List<Result> results) {
      this(results, false);
    }

    @Override
    public void run(Handler handler, Consumer<List<Boolean>> reply) {
      handler.report(this, reply);
    }
  }

  /**
   * Gives those of these attempts that are live, with their payloads. It waits for no commit, since
   * a token is known only once its start is durable.
   */
  record Collect(List<Token> tokens) implements Call<List<Assignment>> {
    @Override
    public void run(Handler handler, Consumer<List<Assignment>> reply) {
      handler.collect(tokens, reply);
    }
  }

  /**
   * Gives some of the identities with an id, in one tenant or in any.
   *
   * @param glance whether the answer is only a hint, which need not wait for a fence
   */
  record Find(String id, @Nullable String tenant, int limit, boolean glance)
      implements Call<List<TaskKey>> {
    public Find(String id, @Nullable String tenant, int limit) {
      this(id, tenant, limit, false);
    }

    @Override
    public void run(Handler handler, Consumer<List<TaskKey>> reply) {
      handler.find(this, reply);
    }
  }

  /** Acts on one task, in the name of an access token if {@code by} is given. */
  record Act(TaskKey key, Action action, @Nullable String by) implements Call<Answer> {
    public Act(TaskKey key, Action action) {
      this(key, action, null);
    }

    @Override
    public void run(Handler handler, Consumer<Answer> reply) {
      handler.act(this, reply);
    }
  }

  /**
   * Reads the indexes for tasks that may match, in list order, from a position on.
   *
   * @param oldestFirst whether final tasks come in the order of their ends, and not the reverse
   */
  record Scan(Filter filter, boolean open, Position from, int limit, boolean oldestFirst)
      implements Call<Candidates> {
    @Override
    public void run(Handler handler, Consumer<Candidates> reply) {
      handler.scan(this, reply);
    }
  }

  /**
   * Gives the summaries of the candidates that still match and that the action applies to.
   *
   * @param inOrder whether it acts in the order of the map, and may then stop after any task that
   *     it gives, to bound its bytes
   */
  record Visit(
      Filter filter,
      Map<Position, TaskKey> candidates,
      Action action,
      boolean dryRun,
      boolean inOrder,
      @Nullable String by)
      implements Call<List<Task>> {
    public Visit(
        Filter filter,
        Map<Position, TaskKey> candidates,
        Action action,
        boolean dryRun,
        boolean inOrder) {
      this(filter, candidates, action, dryRun, inOrder, null);
    }

    /** Whether the task that was a candidate at a position is to be visited, as it now is. */
    public boolean concerns(Position position, Task task) {
      return Candidates.isAt(task, position) && filter.matches(task) && action.appliesTo(task);
    }

    @Override
    public void run(Handler handler, Consumer<List<Task>> reply) {
      handler.visit(this, reply);
    }
  }

  /**
   * Gives how the partition is, with the keys that have been held for {@code stuckMs}. It waits for
   * no commit.
   */
  record Check(long stuckMs) implements Call<Checkup> {
    @Override
    public boolean aboutTasks() {
      return false;
    }

    @Override
    public void run(Handler handler, Consumer<Checkup> reply) {
      handler.checkup(stuckMs, reply);
    }
  }

  /** Gives the summary of the task that has this one's ordering key. */
  record Head(TaskKey key) implements Call<Answer> {
    @Override
    public void run(Handler handler, Consumer<Answer> reply) {
      handler.head(key, reply);
    }
  }
}
