package dev.scheduler.spring;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The starter's properties.
 *
 * @param url The addresses of the instances. Calls move to the next when one fails.
 * @param token The bearer token, if the service has tokens.
 * @param sslBundle The SSL bundle that says whom to trust over HTTPS. By default the JVM's settings
 *     hold.
 * @param retryFor How long the client repeats a call while the service is away.
 */
@ConfigurationProperties("scheduler")
public record SchedulerProperties(
    @DefaultValue("http://127.0.0.1:8080") List<String> url,
    @Nullable String token,
    @Nullable String sslBundle,
    @DefaultValue("30s") Duration retryFor,
    @DefaultValue Workers worker,
    @DefaultValue Schedules schedules,
    @DefaultValue OutboxSettings outbox) {

  /** Leaves the token out, so that logs do not hold it. */
  @Override
  public String toString() {
    return "SchedulerProperties";
  }

  /**
   * The workers, of which each pool with a handler has one.
   *
   * @param enabled Whether this process runs tasks. Turn it off where it only submits them.
   * @param token The token of the workers, if it is not scheduler.token.
   * @param slots How many attempts a pool's worker runs at once.
   * @param pools The slots of single pools, by name. With 0, this process does not serve the pool.
   * @param drainTimeout How long a shutdown lets handlers run before it interrupts them and hands
   *     their tasks back.
   * @param stopWhenCutOff Whether to interrupt handlers before the lease ends while the service is
   *     silent, so that no task runs twice at once.
   */
  public record Workers(
      @DefaultValue("true") boolean enabled,
      @Nullable String token,
      @DefaultValue("8") int slots,
      @DefaultValue Map<String, Integer> pools,
      @DefaultValue("20s") Duration drainTimeout,
      @DefaultValue("false") boolean stopWhenCutOff) {
    /** Leaves the token out. */
    @Override
    public String toString() {
      return "Workers";
    }
  }

  /**
   * The declared schedules.
   *
   * @param enabled Whether this process saves the declared schedules when it starts.
   */
  public record Schedules(@DefaultValue("true") boolean enabled) {}

  /**
   * The transactional outbox.
   *
   * @param enabled Whether submits are written to the application's database, as part of its
   *     transaction.
   * @param table The table, perhaps with its schema.
   * @param createTable Whether a missing table is made at the start.
   * @param interval How often the relay looks for tasks that another process has left.
   */
  public record OutboxSettings(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("scheduler_outbox") String table,
      @DefaultValue("true") boolean createTable,
      @DefaultValue("1s") Duration interval) {}
}
