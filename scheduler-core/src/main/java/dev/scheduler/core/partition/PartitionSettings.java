package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.tables.Layout;
import dev.scheduler.core.tenant.TenantBook;

/**
 * What all partitions of an instance run with.
 *
 * @param partitions how many the service was created with
 * @param memoryBytes the share of the heap of each of those
 */
public record PartitionSettings(
    String instance,
    int partitions,
    int buckets,
    long memoryBytes,
    long checkpointEveryMs,
    long keepFinishedMs,
    long keepDeadMs,
    FormatGate format,
    NameLimits names,
    TenantBook tenants) {
  public Layout layout(int partition) {
    return new Layout(partition, buckets, keepFinishedMs, keepDeadMs);
  }

  /** The budget of one of so many partitions. */
  public Budget budget(int count) {
    return new Budget(memoryBytes * partitions / Math.max(partitions, count));
  }
}
