package dev.scheduler.bench.peer;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.SchedulableInstance;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;
import dev.scheduler.bench.worker.WorkerLoop;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/** db-scheduler: lock-and-fetch, and a poll of 100 ms, or of 10 ms for lateness. */
public final class DbSchedulerPeer implements Peer {
  public static final String NAME = "db-scheduler";

  private static final String TYPE = "bench";

  /** Its jar has no schema. Priorities are off, so they get no index to keep up. */
  private static final String SCHEMA =
      """
      create table scheduled_tasks (
        task_name text not null,
        task_instance text not null,
        primary key (task_name, task_instance),
        task_data bytea,
        execution_time timestamptz not null,
        priority smallint,
        version bigint not null,
        picked boolean not null,
        picked_by text,
        last_heartbeat timestamptz,
        last_success timestamptz,
        last_failure timestamptz,
        consecutive_failures int);
      create index on scheduled_tasks (execution_time);
      create index on scheduled_tasks (last_heartbeat);
      """;

  /** Spares it the cost of its default, Java serialization. */
  private static final class RawBytes implements Serializer {
    @Override
    public byte[] serialize(Object data) {
      return (byte[]) data;
    }

    @Override
    public <T> T deserialize(Class<T> type, byte[] data) {
      return type.cast(data);
    }
  }

  public static void main(String[] arguments) {
    WorkerLoop.serve(DbSchedulerPeer::start);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public int maxUnfinished() {
    return 10_000;
  }

  @Override
  public Publisher setUp(DataSource database) {
    new Sql(database).execute(SCHEMA);
    SchedulerClient client =
        SchedulerClient.Builder.create(database).serializer(new RawBytes()).build();
    return tasks ->
        client.scheduleBatch(
            tasks.stream().<SchedulableInstance<?>>map(DbSchedulerPeer::instance).toList());
  }

  @Override
  public String clearSql() {
    return "truncate scheduled_tasks";
  }

  @Override
  public List<Integer> threadCounts() {
    return List.of(10, 25, 50, 90);
  }

  private static SchedulableInstance<byte[]> instance(BenchTask task) {
    return SchedulableInstance.of(
        new TaskInstance<>(TYPE, BenchTask.randomId().toString(), task.payload()), task.due());
  }

  private static AutoCloseable start(String url, Staff staff, Tally tally) {
    HikariDataSource pool = Postgres.pool(url, staff.slots() + 5);
    Scheduler scheduler =
        Scheduler.create(
                pool,
                Tasks.oneTime(TYPE, byte[].class)
                    .execute((task, context) -> tally.started(task.getData())))
            .serializer(new RawBytes())
            .threads(staff.slots())
            .pollUsingLockAndFetch(1, 4)
            .pollingInterval(Duration.ofMillis(staff.prompt() ? 10 : 100))
            .addSchedulerListener(
                new AbstractSchedulerListener() {
                  /** Called once the task's row is deleted. */
                  @Override
                  public void onExecutionComplete(ExecutionComplete done) {
                    if (done.getResult() == ExecutionComplete.Result.OK) {
                      tally.accepted();
                    }
                  }
                })
            .build();
    scheduler.start();
    return () -> {
      scheduler.stop();
      pool.close();
    };
  }
}
