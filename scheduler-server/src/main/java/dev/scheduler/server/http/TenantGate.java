package dev.scheduler.server.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.actor.Directory;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Routing;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.TenantCall;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.TenantSettings;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Refuses the submissions that their tenants' settings do not allow. */
record TenantGate(Directory directory, Clock clock) {
  /** Throws unless a tenant may give work to a pool. */
  void requireOpen(String tenant, String pool) {
    String refusal = directory.tenants().rules().of(tenant).refusal(tenant, pool);
    if (refusal != null) {
      throw new Problem(403, refusal);
    }
  }

  /** Checks one record, and returns whether it counts against a quota. */
  boolean check(TaskRecord record) {
    TenantSettings settings = directory.tenants().rules().of(record.tenant());
    if (settings.erasure() != null) {
      directory.tenants().refusals.drop();
    } else if (!record.describesTask()) {
      return false;
    }
    requireOpen(record.tenant(), record.pool());
    return settings.maxOpen() != null || settings.submitRate() != null;
  }

  /** Fails with a {@link Problem} if the records that count are past a quota. */
  CompletableFuture<?> admit(List<TaskKey> records, boolean paced) {
    return records.isEmpty()
        ? Futures.done()
        : Futures.each(
            records.stream().collect(Collectors.groupingBy(TaskKey::tenant)).entrySet(),
            own -> admit(own.getKey(), own.getValue(), paced));
  }

  private CompletableFuture<Void> admit(String tenant, List<TaskKey> records, boolean paced) {
    TenantSettings settings = directory.tenants().rules().of(tenant);
    if (settings.maxOpen() != null
        && directory.tenants().counts.open(tenant) >= settings.maxOpen()) {
      return unlessAllOpen(
          records,
          Field.MAX_OPEN,
          new Problem(429, settings.atMaxOpen(tenant) + "; none of the records was published"));
    } else if (settings.submitRate() == null || !paced) {
      return Futures.done();
    }
    // While the partition that keeps the rate is away, the tenant's records pass.
    return directory
        .partitions()
        .call(
            Routing.home(tenant, directory.growth().founding()),
            null,
            new TenantCall.Spend(tenant, records.size()))
        .completeOnTimeout(0L, 1, TimeUnit.SECONDS)
        .exceptionally(away -> 0L)
        .thenCompose(
            waitMs ->
                waitMs == 0
                    ? Futures.done()
                    : unlessAllOpen(
                        records,
                        Field.SUBMIT_RATE,
                        new Problem(
                            429,
                            "tenant %s is past its submitRate of %s; none of the records was published"
                                .formatted(tenant, settings.submitRate()),
                            (waitMs + 999) / 1_000)));
  }

  /** Duplicates and replacements of open tasks are never refused. The first record mostly tells. */
  private CompletableFuture<Void> unlessAllOpen(
      List<TaskKey> records, Field quota, Problem refusal) {
    return allOpen(records.subList(0, 1))
        .thenCompose(first -> first ? allOpen(records) : completedFuture(false))
        .thenAccept(
            open -> {
              if (!open) {
                directory
                    .tenants()
                    .refusals
                    .refused(records.get(0).tenant(), quota, records.size(), clock.millis());
                throw refusal;
              }
            });
  }

  private CompletableFuture<Boolean> allOpen(List<TaskKey> keys) {
    return FlowCall.Glimpses.of(directory.partitions(), keys)
        .thenApply(
            tasks -> keys.stream().map(tasks::get).allMatch(task -> task != null && task.open()));
  }
}
