/** What makes a partition durable: its fenced log, its checkpoints, and taking both over. */
@NullMarked
package dev.scheduler.core.partition.log;

import org.jspecify.annotations.NullMarked;
