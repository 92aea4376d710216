/**
 * The rules of flows in a partition: waits, the watches that end them, and the letters in which a
 * partition keeps what it owes another (G9, rules 24 to 26). {@link
 * dev.scheduler.core.partition.flow.Flows} puts them together.
 */
@NullMarked
package dev.scheduler.core.partition.flow;

import org.jspecify.annotations.NullMarked;
