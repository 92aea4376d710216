package dev.scheduler.core.partition.tables;

/**
 * A Kafka record that did not become a task.
 *
 * @param value the start of the record's value, as text
 * @param tenant empty if that cannot be told
 */
public record Rejection(
    long atMs, int partition, long offset, String reason, String value, String tenant) {}
