package dev.scheduler.cassandra;

/** The numbers that decide where tasks are stored. The first instance fixes them for good. */
public record Shape(int partitions, int buckets) {}
