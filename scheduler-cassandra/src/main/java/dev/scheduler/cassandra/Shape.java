package dev.scheduler.cassandra;

/**
 * The numbers that the first instance has created the service with. A growth leaves them as they
 * are.
 */
public record Shape(int partitions, int buckets) {}
