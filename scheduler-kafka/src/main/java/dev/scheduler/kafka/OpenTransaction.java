package dev.scheduler.kafka;

/**
 * The oldest open transaction of a partition. No record from its offset on can be read until it
 * ends.
 *
 * @param producer who has it open, in words
 */
public record OpenTransaction(int partition, long offset, String producer) {}
