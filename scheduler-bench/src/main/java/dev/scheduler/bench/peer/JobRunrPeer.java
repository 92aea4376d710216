package dev.scheduler.bench.peer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.zaxxer.hikari.HikariDataSource;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;
import dev.scheduler.bench.worker.WorkerLoop;
import java.util.List;
import javax.sql.DataSource;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.jobs.Job;
import org.jobrunr.jobs.JobDetails;
import org.jobrunr.jobs.JobParameter;
import org.jobrunr.jobs.filters.ApplyStateFilter;
import org.jobrunr.jobs.mappers.JobMapper;
import org.jobrunr.jobs.states.EnqueuedState;
import org.jobrunr.jobs.states.ScheduledState;
import org.jobrunr.jobs.states.StateName;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;
import org.jobrunr.utils.mapper.jackson.JacksonJsonMapper;

/** JobRunr: 64 workers, and the shortest poll that it allows. */
public final class JobRunrPeer implements Peer {
  private static final int WORKERS = 64;
  private static final int POLL_SECONDS = 5;

  /** JobRunr finds this and its method by name. */
  public record Handler(Tally tally) {
    public void run(String payload) {
      tally.started(payload.getBytes(ISO_8859_1));
    }
  }

  public static void main(String[] arguments) {
    WorkerLoop.serve(JobRunrPeer::start);
  }

  @Override
  public String name() {
    return "jobrunr";
  }

  @Override
  public int maxUnfinished() {
    return 20_000;
  }

  @Override
  public Publisher setUp(DataSource database) {
    StorageProvider storage = new PostgresStorageProvider(database);
    storage.setJobMapper(new JobMapper(new JacksonJsonMapper()));
    // Its scheduler has a batch call only for jobs that are due now and have no id yet.
    return tasks -> storage.save(tasks.stream().map(JobRunrPeer::job).toList());
  }

  @Override
  public String clearSql() {
    return "truncate jobrunr_jobs";
  }

  private static Job job(BenchTask task) {
    JobParameter payload = new JobParameter(String.class, new String(task.payload(), ISO_8859_1));
    JobDetails details = new JobDetails(Handler.class.getName(), null, "run", List.of(payload));
    Job job =
        new Job(
            BenchTask.randomId(),
            details,
            task.timed() ? new ScheduledState(task.due()) : new EnqueuedState());
    job.setJobName("bench");
    return job;
  }

  private static AutoCloseable start(String url, Staff staff, Tally tally) {
    HikariDataSource pool = Postgres.pool(url, WORKERS + 5);
    Handler handler = new Handler(tally);
    ApplyStateFilter afterSave =
        (job, before, after) -> {
          if (after.getName() == StateName.SUCCEEDED) {
            tally.accepted();
          }
        };
    JobRunr.configure()
        .useJsonMapper(new JacksonJsonMapper())
        .useJobActivator(
            new JobActivator() {
              @Override
              public <T> T activateJob(Class<T> type) {
                return type.cast(handler);
              }
            })
        .withJobFilter(afterSave)
        .useStorageProvider(new PostgresStorageProvider(pool))
        .useBackgroundJobServer(
            BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                .andWorkerCount(WORKERS)
                .andPollIntervalInSeconds(POLL_SECONDS))
        .initialize();
    return () -> {
      JobRunr.destroy();
      pool.close();
    };
  }
}
