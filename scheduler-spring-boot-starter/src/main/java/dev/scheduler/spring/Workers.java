package dev.scheduler.spring;

import dev.scheduler.client.TaskType;
import dev.scheduler.client.TestScheduler;
import dev.scheduler.client.Worker;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.Ordered;

/** Runs a worker for each pool that has a handler. They start last and stop first. */
final class Workers implements SmartLifecycle, ApplicationListener<ApplicationReadyEvent>, Ordered {
  private final ApplicationContext context;
  private final Connector connector;
  private final Declarations declarations;
  private final Observations observations;
  private volatile Map<String, Worker> byPool = Map.of();
  private volatile boolean ready;
  private volatile boolean running;

  Workers(
      ApplicationContext context,
      Connector connector,
      Declarations declarations,
      Observations observations) {
    this.context = context;
    this.connector = connector;
    this.declarations = declarations;
    this.observations = observations;
  }

  Map<String, Worker> byPool() {
    return byPool;
  }

  /** Whether the application has yet to become ready, which it does after its runners. */
  boolean waiting() {
    return !ready;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public synchronized void onApplicationEvent(ApplicationReadyEvent event) {
    // A child context's events come here too.
    if (event.getApplicationContext().equals(context) && !ready) {
      if (running) {
        startWorkers();
      }
      ready = true;
    }
  }

  @Override
  public synchronized void start() {
    if (ready && !running) {
      startWorkers();
    }
    running = true;
  }

  /**
   * It blocks, since the drain has its own limit and handlers need the other beans until it is
   * over.
   */
  @Override
  public synchronized void stop() {
    running = false;
    byPool.values().forEach(Worker::drain);
    byPool.values().forEach(Worker::close);
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  private void startWorkers() {
    TestScheduler standIn = connector.standIn();
    SchedulerProperties.Workers settings = connector.properties().worker();
    if (standIn != null) {
      declarations.types().forEach(type -> standIn.handle(type.name(), observations.around(type)));
    } else if (settings.enabled()) {
      Map<String, Worker.Builder> builders = new TreeMap<>();
      for (TaskType<?, ?> type : declarations.types()) {
        builders
            .computeIfAbsent(type.pool().orElse("default"), pool -> connector.worker().pool(pool))
            .handle(type.name(), observations.around(type));
      }
      for (String pool : settings.pools().keySet()) {
        if (!builders.containsKey(pool)) {
          throw new IllegalStateException(
              "scheduler.worker.pools names "
                  + pool
                  + ", but the handlers' pools are "
                  + builders.keySet());
        }
      }
      builders.keySet().removeIf(pool -> settings.pools().getOrDefault(pool, 1) == 0);
      builders.forEach(
          (pool, builder) -> builder.slots(settings.pools().getOrDefault(pool, settings.slots())));
      Map<String, Worker> started = new TreeMap<>();
      builders.forEach((pool, builder) -> started.put(pool, builder.start()));
      byPool = started;
    }
  }
}
