package dev.scheduler.bench.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;
import dev.scheduler.bench.worker.WorkerLoop;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Date;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.DefaultThreadExecutor;
import org.quartz.impl.DirectSchedulerFactory;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.simpl.SimpleThreadPool;
import org.quartz.spi.OperableTrigger;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

/** Quartz: clustered, 50 threads, batches of 50. A task is a trigger of one durable job. */
public final class QuartzPeer implements Peer {
  private static final String NAME = "quartz";
  private static final String PAYLOAD = "payload";
  private static final int THREADS = 50;

  /** The least that it allows. A producer in another process cannot wake it. */
  private static final long IDLE_WAIT_MILLIS = 1_000;

  private record Connections(DataSource database) implements ConnectionProvider {
    @Override
    public Connection getConnection() throws SQLException {
      return database.getConnection();
    }

    @Override
    public void initialize() {}

    @Override
    public void shutdown() {}
  }

  public static void main(String[] arguments) {
    WorkerLoop.serve(QuartzPeer::start);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public int maxUnfinished() {
    return 3_000;
  }

  @Override
  public Publisher setUp(DataSource database)
      throws IOException, SchedulerException, InvalidConfigurationException {
    try (InputStream schema = JobStoreTX.class.getResourceAsStream("tables_postgres.sql")) {
      new Sql(database).execute(new String(requireNonNull(schema).readAllBytes(), UTF_8));
    }
    Scheduler scheduler = scheduler(database, new JobStoreTX(), 1);
    JobDetail job = JobBuilder.newJob(Job.class).withIdentity("bench").storeDurably().build();
    return tasks ->
        scheduler.scheduleJob(
            job, tasks.stream().map(task -> trigger(job, task)).collect(Collectors.toSet()), true);
  }

  @Override
  public String clearSql() {
    return "truncate qrtz_triggers, qrtz_fired_triggers cascade";
  }

  private static Trigger trigger(JobDetail job, BenchTask task) {
    return TriggerBuilder.newTrigger()
        .forJob(job)
        .withIdentity(BenchTask.randomId().toString())
        .usingJobData(PAYLOAD, new String(task.payload(), ISO_8859_1))
        .startAt(Date.from(task.due()))
        .withSchedule(
            SimpleScheduleBuilder.simpleSchedule().withMisfireHandlingInstructionIgnoreMisfires())
        .build();
  }

  private static AutoCloseable start(String url, Staff staff, Tally tally)
      throws SchedulerException, InvalidConfigurationException {
    HikariDataSource pool = Postgres.pool(url, THREADS + 5);
    // Its listeners hear of a result before the store does.
    JobStoreTX store =
        new JobStoreTX() {
          @Override
          public void triggeredJobComplete(
              OperableTrigger trigger, JobDetail job, Trigger.CompletedExecutionInstruction next) {
            super.triggeredJobComplete(trigger, job, next);
            tally.accepted();
          }
        };
    Scheduler scheduler = scheduler(pool, store, THREADS);
    scheduler.setJobFactory(
        (fired, any) ->
            context ->
                tally.started(
                    context.getMergedJobDataMap().getString(PAYLOAD).getBytes(ISO_8859_1)));
    scheduler.start();
    return () -> {
      scheduler.shutdown(true);
      pool.close();
    };
  }

  private static Scheduler scheduler(DataSource database, JobStoreTX store, int threads)
      throws SchedulerException, InvalidConfigurationException {
    DBConnectionManager.getInstance().addConnectionProvider(NAME, new Connections(database));
    store.setDataSource(NAME);
    store.setDriverDelegateClass(PostgreSQLDelegate.class.getName());
    store.setIsClustered(true);
    store.setAcquireTriggersWithinLock(true);
    DirectSchedulerFactory factory = DirectSchedulerFactory.getInstance();
    factory.createScheduler(
        NAME,
        UUID.randomUUID().toString(),
        new SimpleThreadPool(threads, Thread.NORM_PRIORITY),
        new DefaultThreadExecutor(),
        store,
        Map.of(),
        null,
        0,
        IDLE_WAIT_MILLIS,
        -1,
        false,
        null,
        threads,
        0);
    return factory.getScheduler(NAME);
  }
}
