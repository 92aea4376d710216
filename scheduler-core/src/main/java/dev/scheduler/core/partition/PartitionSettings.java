package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.tables.Layout;
import dev.scheduler.core.tenant.TenantBook;

/**
 * What all partitions of an instance run with.
 *
 * @param partitions how many are homes of tasks
 * @param memoryBytes each one's share of the heap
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

  public Budget budget() {
    return new Budget(memoryBytes);
  }
}
