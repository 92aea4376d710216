package dev.scheduler.spring;

import dev.scheduler.client.Schedule;
import dev.scheduler.client.SchedulerClient;
import dev.scheduler.client.SchedulerException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;

/**
 * Saves the declared schedules when the application is ready. One that the service refuses fails
 * the start. If the service is away, the application starts, and they are saved when it is back.
 */
final class ScheduleSaver
    implements ApplicationListener<ApplicationReadyEvent>, Ordered, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ScheduleSaver.class);
  private static final long PAUSE_SECONDS = 2;

  private final ApplicationContext context;
  private final Connector connector;
  private final Declarations declarations;
  private volatile @Nullable String trouble;
  private volatile boolean closed;

  ScheduleSaver(ApplicationContext context, Connector connector, Declarations declarations) {
    this.context = context;
    this.connector = connector;
    this.declarations = declarations;
  }

  /** Why some are not saved yet, if so. */
  Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  /** Before the workers, so that a start that fails here has taken no task. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  @Override
  public void onApplicationEvent(ApplicationReadyEvent event) {
    if (event.getApplicationContext().equals(context)
        && connector.properties().schedules().enabled()) {
      save(new ArrayDeque<>(declarations.schedules()), connector.impatientClient());
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  private void save(Deque<Schedule> unsaved, SchedulerClient client) {
    try {
      for (; !unsaved.isEmpty() && !closed; unsaved.remove()) {
        client.schedules().put(unsaved.element());
      }
      trouble = null;
    } catch (SchedulerException e) {
      String cause = "the schedule " + unsaved.element().id() + " is not saved: " + e.getMessage();
      if (trouble == null && Set.of(400, 401, 403).contains(e.status())) {
        throw new IllegalStateException(cause, e);
      }
      if (!cause.equals(trouble)) {
        log.warn("It will be tried again, but {}", cause);
      }
      trouble = cause;
      CompletableFuture.delayedExecutor(PAUSE_SECONDS, TimeUnit.SECONDS)
          .execute(() -> save(unsaved, client));
    }
  }
}
