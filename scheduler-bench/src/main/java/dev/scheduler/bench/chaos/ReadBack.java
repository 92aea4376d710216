package dev.scheduler.bench.chaos;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Sent;
import dev.scheduler.bench.chaos.history.Stored;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.history.TaskHistory;
import dev.scheduler.bench.process.Time;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Reads tasks' stored state into the history. */
final class ReadBack implements AutoCloseable {
  private static final int THREADS = 64;
  private static final int STRAGGLERS = 200;
  private static final long STRAGGLING = 5 * SECOND;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Api api;
  private final History history;
  private final ExecutorService readers = Executors.newFixedThreadPool(THREADS);
  private final Set<String> madeDue = ConcurrentHashMap.newKeySet();

  ReadBack(Api api, History history) {
    this.api = api;
    this.history = history;
  }

  /** Reads the tasks that have been open for longest, but for those that may never have arrived. */
  void stragglers() {
    long before = Time.nowMicros() - STRAGGLING;
    read(
        unsettled()
            .filter(task -> !task.runs().isEmpty() || history.binding(task, Sent.Purpose.ORIGINAL))
            .filter(task -> task.due() < before || task.firstStart() < before)
            .sorted(Comparator.comparingLong(TaskHistory::due))
            .limit(STRAGGLERS)
            .toList(),
        Duration.ZERO);
  }

  /** Reads all tasks that should end and are not known to have, and counts those that have not. */
  long stillToEnd() {
    read(unsettled().toList(), Duration.ZERO);
    return unsettled().filter(this::mayStillEnd).count();
  }

  /** Reads these tasks and the rejections, and counts the tasks that could not be read. */
  int readAll(List<TaskHistory> tasks) {
    int unread = read(tasks, PATIENCE);
    if (unread == 0) {
      history.rejections.addAll(api.rejections());
    }
    return unread;
  }

  /** How many tasks had a due time from a clock that was ahead, and were made due by a retry. */
  int madeDue() {
    return madeDue.size();
  }

  @Override
  public void close() {
    readers.shutdownNow();
  }

  private Stream<TaskHistory> unsettled() {
    return history.tasks().stream()
        .filter(task -> !task.plan().parked() && !task.records().isEmpty() && !task.settled());
  }

  /**
   * A call sees all earlier records, so of the absent tasks only a schedule's run may still come.
   */
  private boolean mayStillEnd(TaskHistory task) {
    Stored stored = task.stored();
    return stored == null
        || stored.open()
        || task.records().stream().anyMatch(sent -> sent.route() == Sent.Route.SCHEDULE);
  }

  /** Stops at the first task that no instance can read, since each further one would wait too. */
  private int read(List<TaskHistory> tasks, Duration patience) {
    AtomicInteger next = new AtomicInteger();
    AtomicInteger read = new AtomicInteger();
    AtomicBoolean failed = new AtomicBoolean();
    Runnable reader =
        () -> {
          for (int index = next.getAndIncrement();
              index < tasks.size() && !failed.get();
              index = next.getAndIncrement()) {
            if (read(tasks.get(index), patience)) {
              read.incrementAndGet();
            } else {
              failed.set(true);
            }
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(reader, readers))
        .limit(THREADS)
        .toList()
        .forEach(CompletableFuture::join);
    return tasks.size() - read.get();
  }

  private boolean read(TaskHistory task, Duration patience) {
    Optional<Stored> stored = api.read(task.plan(), patience);
    stored.ifPresent(state -> history.update(task.id(), known -> known.with(state)));
    if (stored.isPresent() && datedByWrongClock(task, stored.get()) && api.makeDue(task.plan())) {
      madeDue.add(task.id());
    }
    return stored.isPresent();
  }

  /**
   * An instance whose clock is ahead dates a retry, or a task with no time, by that clock. The task
   * may then wait for that time (G2). What a right clock has dated gets no such allowance.
   */
  private boolean datedByWrongClock(TaskHistory task, Stored stored) {
    long soon = Time.nowMicros() + STRAGGLING;
    Optional<Stored.Entry> dating =
        stored.history().stream()
            .filter(entry -> !entry.event().equals("duplicate"))
            .reduce((earlier, later) -> later);
    return history.strikes(Strike.Effect.CLOCK_AHEAD).findAny().isPresent()
        && !task.plan().parked()
        && task.plan().runAt() < stored.asked()
        && (stored.is("scheduled") || stored.is("retrying"))
        && stored.dueAt() > soon
        && dating.filter(entry -> entry.at() > soon).isPresent();
  }
}
