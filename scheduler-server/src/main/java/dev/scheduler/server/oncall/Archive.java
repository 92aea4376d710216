package dev.scheduler.server.oncall;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.actor.metrics.Timeline;
import dev.scheduler.core.diagnosis.Baseline;
import dev.scheduler.core.diagnosis.Effort;
import dev.scheduler.core.diagnosis.Failure;
import dev.scheduler.core.diagnosis.FailureGroups;
import dev.scheduler.core.diagnosis.TimelineEntry;
import dev.scheduler.core.diagnosis.Work;
import dev.scheduler.core.diagnosis.tables.BaselineTable;
import dev.scheduler.core.diagnosis.tables.EventTable;
import dev.scheduler.core.diagnosis.tables.FailureTable;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.settings.TenantRules;
import dev.scheduler.core.tenant.TenantBook;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Stores the timeline, the failures and the baselines. What cannot be stored is tried again at the
 * next step.
 */
final class Archive {
  private static final int MOST_GROUPS = 500;
  private static final int STEPS_PER_BASELINES = 30;
  private static final long LONGEST_SPAN_MS = Duration.ofMinutes(5).toMillis();

  private final Store store;
  private final Timeline timeline;
  private final TenantBook tenants;
  private final String writer = UUID.randomUUID().toString();

  /** The groups of the present hour. */
  private final FailureGroups failures = new FailureGroups(MOST_GROUPS);

  /** The sums that have changed since they were stored, in this hour or an earlier one. */
  private final Set<Failure> unsaved = new HashSet<>();

  private final Map<Work, Baseline> baselines = new HashMap<>();
  private final Set<Work> learned = new HashSet<>();
  private final Map<Work, Long> learnedAtMs = new HashMap<>();
  private long hour;
  private long savedSerial;
  private long steps;
  private long tenantsVersion;
  private boolean loaded;
  private CompletableFuture<?> inFlight = Futures.done();

  Archive(Store store, Timeline timeline, TenantBook tenants) {
    this.tenants = tenants;
    this.store = store;
    this.timeline = timeline;
  }

  synchronized void add(Failure failure) {
    if (tenants.rules().erased(failure.task().tenant())) {
      return;
    }
    if (failure.lastAtMs() / FailureTable.HOUR_MS > hour) {
      hour = failure.lastAtMs() / FailureTable.HOUR_MS;
      failures.take();
    }
    unsaved.remove(failures.sumFor(failure));
    Failure sum = failures.add(failure);
    if (unsaved.size() < 2 * failures.capacity()) {
      unsaved.add(sum);
    }
  }

  synchronized Baseline baseline(Work work) {
    return baselines.getOrDefault(work, Baseline.NONE);
  }

  synchronized void learn(Work work, Effort recent, long nowMs) {
    if (loaded
        && recent.count() > 0
        && (baselines.size() < BaselineTable.MOST || baselines.containsKey(work))) {
      // Work that is rare must move its baseline as fast as work that never stops.
      long spanMs = nowMs - requireNonNullElse(learnedAtMs.put(work, nowMs), nowMs);
      baselines.put(
          work, baseline(work).after(recent, Math.max(0, Math.min(spanMs, LONGEST_SPAN_MS))));
      learned.add(work);
    }
  }

  /** Begins to store what is new, unless the last call is still at it. */
  synchronized CompletableFuture<?> save(boolean all, long nowMs) {
    TenantRules rules = tenants.rules();
    if (rules.version() != tenantsVersion) {
      tenantsVersion = rules.version();
      timeline.forget(rules::erased);
      failures.forget(rules::erased);
      unsaved.removeIf(failure -> rules.erased(failure.task().tenant()));
    }
    if (inFlight.isDone()) {
      List<TimelineEntry> entries = timeline.after(savedSerial);
      List<Failure> groups = List.copyOf(unsaved);
      inFlight =
          Futures.all(
                  List.of(
                      new EventTable(store).put(entries, nowMs),
                      new FailureTable(store).put(writer, groups, nowMs),
                      !loaded
                          ? new BaselineTable(store).all().thenAccept(this::load)
                          : all || ++steps % STEPS_PER_BASELINES == 0
                              ? saveBaselines(nowMs)
                              : Futures.done()))
              .thenRun(() -> saved(entries, groups));
    }
    return inFlight;
  }

  private CompletableFuture<Void> saveBaselines(long nowMs) {
    Map<Work, Baseline> changed =
        learned.stream().collect(Collectors.toMap(work -> work, this::baseline));
    return new BaselineTable(store).put(changed, nowMs).thenRun(() -> saved(changed));
  }

  private synchronized void load(Map<Work, Baseline> stored) {
    baselines.putAll(stored);
    loaded = true;
  }

  private synchronized void saved(List<TimelineEntry> entries, List<Failure> groups) {
    savedSerial = entries.isEmpty() ? savedSerial : entries.get(entries.size() - 1).serial();
    groups.forEach(unsaved::remove);
  }

  private synchronized void saved(Map<Work, Baseline> stored) {
    learned.removeIf(work -> baseline(work).equals(stored.get(work)));
  }
}
