/**
 * A pool's rules: which worker gets how many tasks of which queue, the worker protocol, and the
 * messages between a pool and the partitions. A pool stores no task; partitions have the last word.
 */
@NullMarked
package dev.scheduler.core.pool;

import org.jspecify.annotations.NullMarked;
