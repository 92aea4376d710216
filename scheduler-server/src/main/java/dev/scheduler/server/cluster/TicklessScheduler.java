package dev.scheduler.server.cluster;

import akka.actor.AbstractScheduler;
import akka.actor.Cancellable;
import akka.event.LoggingAdapter;
import com.typesafe.config.Config;
import java.io.Closeable;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import scala.concurrent.ExecutionContext;
import scala.concurrent.duration.FiniteDuration;

/**
 * Akka's timers on the JDK's. Akka's own fire only on a tick: at 10 ms that makes tasks late, and
 * at 1 ms an idle instance wakes a thousand times a second. Akka makes this by its name in
 * akka.conf.
 */
public final class TicklessScheduler extends AbstractScheduler implements Closeable {
  private final ScheduledThreadPoolExecutor timers;

  public TicklessScheduler(Config config, LoggingAdapter log, ThreadFactory threads) {
    timers = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
    timers.setRemoveOnCancelPolicy(true);
  }

  @Override
  public Cancellable schedule(
      FiniteDuration first, FiniteDuration interval, Runnable work, ExecutionContext context) {
    // This uses a fixed delay. With a fixed rate, all the runs that a pause has held up would come
    // at once.
    return new Alarm(
        timers.scheduleWithFixedDelay(
            () -> context.execute(work),
            first.toNanos(),
            interval.toNanos(),
            TimeUnit.NANOSECONDS));
  }

  @Override
  public Cancellable scheduleOnce(FiniteDuration delay, Runnable work, ExecutionContext context) {
    return new Alarm(
        timers.schedule(() -> context.execute(work), delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  @Override
  public double maxFrequency() {
    return 1_000;
  }

  @Override
  public void close() {
    timers.shutdownNow();
  }

  private record Alarm(ScheduledFuture<?> future) implements Cancellable {
    @Override
    public boolean cancel() {
      return future.cancel(false);
    }

    @Override
    public boolean isCancelled() {
      return future.isCancelled();
    }
  }
}
