package dev.scheduler.core.model.schedule;

import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.TaskKey;
import java.util.ArrayList;
import java.util.List;

/** A schedule while one step changes it. It decides which times run, and stores nothing. */
public final class Decisions {
  /**
   * An outage longer than this counts as downtime. A shorter one, such as a handover, only makes
   * runs late.
   */
  public static final long DOWNTIME_MS = 10_000;

  static final int MOST_QUEUED = 1_000;
  private static final int MOST_OWED = 50;
  private static final int MOST_WATCHED = 10;
  private static final int MOST_RECENT = 20;

  private final ScheduleKey key;
  private final List<Long> queued;
  private final List<Order> owed;
  private final List<TaskKey> watched;
  private final List<Run> recent;
  private Plan plan;
  private long savedAtMs;
  private boolean paused;
  private long nextMs;

  private Decisions(Schedule old) {
    key = old.key();
    plan = old.plan();
    savedAtMs = old.savedAtMs();
    paused = old.paused();
    nextMs = old.nextMs();
    queued = new ArrayList<>(old.queued());
    owed = new ArrayList<>(old.owed());
    watched = new ArrayList<>(old.watched());
    recent = new ArrayList<>(old.recent());
  }

  public static Schedule create(ScheduleKey key, Plan plan, long nowMs) {
    return new Schedule(
        key,
        plan,
        nowMs,
        false,
        plan.timing().series(nowMs).after(nowMs),
        List.of(),
        List.of(),
        List.of(),
        List.of());
  }

  /**
   * The next time moves only if the timing is new. An interval keeps its phase unless it changes
   * itself.
   */
  public static Schedule replan(Schedule old, Plan plan, long nowMs) {
    Decisions next = new Decisions(old);
    next.plan = plan;
    if (!plan.timing().equals(old.plan().timing())) {
      next.savedAtMs =
          plan.timing().everyMs() == old.plan().timing().everyMs() ? old.savedAtMs() : nowMs;
      // A time that has come and is in both timings is still to be decided on.
      boolean kept =
          old.nextMs() <= nowMs
              && plan.timing().series(next.savedAtMs).after(old.nextMs() - 1) == old.nextMs();
      next.restart(kept ? old.nextMs() - 1 : nowMs);
    }
    return next.build();
  }

  public static Schedule pause(Schedule old, boolean paused, long nowMs) {
    Decisions next = new Decisions(old);
    if (paused != old.paused()) {
      next.paused = paused;
      next.restart(nowMs);
      next.queued.forEach(atMs -> next.note(atMs, atMs, Run.Fate.PAUSED));
      next.queued.clear();
      if (old.nextMs() <= nowMs) {
        next.note(old.nextMs(), old.nextMs(), Run.Fate.PAUSED);
      }
    }
    return next.build();
  }

  /**
   * Adds a run, whatever the overlap policy says and also while paused, unless the time asked for
   * has one. A run that is too old to be among the recent ones is ordered again under its own id,
   * which its home ignores while it keeps the task.
   *
   * <p>A nominal time that is still to come must keep its id for its own run, so the run by hand
   * takes the next millisecond.
   */
  public static Schedule runNow(Schedule old, long askedAtMs, long nowMs) {
    long knownMs = old.byHandMs(askedAtMs);
    if (old.recent().stream().anyMatch(run -> run.fate().made() && run.atMs() == knownMs)) {
      return old;
    }
    long atMs = askedAtMs > nowMs && old.nominal(askedAtMs) ? askedAtMs + 1 : askedAtMs;
    Decisions next = new Decisions(old);
    next.queued.removeIf(queuedMs -> queuedMs == atMs);
    next.order(atMs, nowMs, Run.Fate.MANUAL);
    return next.build();
  }

  /** These runs have their tasks. */
  public static Schedule delivered(Schedule old, List<Order> made) {
    Decisions next = new Decisions(old);
    next.owed.removeAll(made);
    return next.build();
  }

  /**
   * Decides on every time that has come.
   *
   * @param busy whether a task of {@link Schedule#inTheWay} is not final
   * @param awakeSinceMs since when the service has worked without a break
   */
  public static Schedule fire(Schedule old, boolean busy, long awakeSinceMs, long nowMs) {
    Decisions next = new Decisions(old);
    Series series = old.series();
    if (next.nextMs < awakeSinceMs - DOWNTIME_MS) {
      next.catchUp(series, busy, awakeSinceMs);
    }
    // With missed=all, a short outage must not lose what a long one would make up.
    boolean makingUp =
        old.plan().missed() == Plan.Missed.ALL
            && next.nextMs <= nowMs
            && series.after(next.nextMs) <= nowMs;
    for (; next.nextMs <= nowMs; next.nextMs = series.after(next.nextMs)) {
      next.admit(next.nextMs, busy, makingUp);
    }
    next.release(busy);
    return next.build();
  }

  private void catchUp(Series series, boolean busy, long awakeSinceMs) {
    int kept =
        switch (plan.missed()) {
          case ALL -> MOST_QUEUED;
          case LATEST -> 1;
          case SKIP -> 0;
        };
    List<Long> newest = series.newest(nextMs, awakeSinceMs, kept + 1);
    int firstKept = newest.size() > kept ? 1 : 0;
    if (firstKept > 0) {
      note(nextMs, newest.get(0), Run.Fate.MISSED);
    }
    newest
        .subList(firstKept, newest.size())
        .forEach(atMs -> admit(atMs, busy, plan.missed() == Plan.Missed.ALL));
    nextMs = series.after(awakeSinceMs - 1);
  }

  private void admit(long atMs, boolean busy, boolean makingUp) {
    if (plan.overlap() == Plan.Overlap.SKIP
        && !makingUp
        && (busy || !queued.isEmpty() || !owed.isEmpty())) {
      note(atMs, atMs, Run.Fate.OVERLAPPED);
    } else if (plan.overlap() != Plan.Overlap.ALLOW && queued.size() >= MOST_QUEUED) {
      note(atMs, atMs, Run.Fate.CROWDED);
    } else {
      queued.add(atMs);
      release(busy);
    }
  }

  private void release(boolean busy) {
    int room =
        plan.overlap() == Plan.Overlap.ALLOW
            ? Math.max(0, MOST_OWED - owed.size())
            : busy || !owed.isEmpty() ? 0 : 1;
    List<Long> released = queued.subList(0, Math.min(room, queued.size()));
    for (long atMs : released) {
      watched.clear();
      order(
          atMs, Math.min(Times.MAX_MS, atMs + key.jitterMs(atMs, plan.jitterMs())), Run.Fate.MADE);
    }
    released.clear();
  }

  private void order(long atMs, long runAtMs, Run.Fate fate) {
    TaskKey run = key.run(plan.orderingKey(), atMs);
    owed.add(new Order(run, runAtMs));
    addBounded(watched, run, MOST_WATCHED);
    note(atMs, atMs, fate);
  }

  private void note(long atMs, long throughMs, Run.Fate fate) {
    int last = recent.size() - 1;
    if (!fate.made() && last >= 0 && recent.get(last).fate() == fate) {
      recent.set(last, new Run(recent.get(last).atMs(), throughMs, fate));
    } else {
      addBounded(recent, new Run(atMs, throughMs, fate), MOST_RECENT);
    }
  }

  private void restart(long nowMs) {
    nextMs = paused ? Cron.NEVER : plan.timing().series(savedAtMs).after(nowMs);
  }

  private static <T> void addBounded(List<T> list, T item, int most) {
    if (list.size() >= most) {
      list.remove(0);
    }
    list.add(item);
  }

  private Schedule build() {
    return new Schedule(key, plan, savedAtMs, paused, nextMs, queued, owed, watched, recent);
  }
}
