package dev.scheduler.core.port.store;

/** Rows that are stored together and sorted by key: one Cassandra partition. */
public record Shelf(Table table, int partition, long number) {
  /** The partition of rows that belong to the whole service. */
  public static final int SHARED = -1;

  /** The shelf, of so many, that a name hashes to. The hash is part of the stored format. */
  public static Shelf hashed(Table table, int partition, String name, int buckets) {
    return new Shelf(table, partition, ((name.hashCode() * 0x9E3779B9) >>> 12) % buckets);
  }
}
