/**
 * A partition's memory: a cache of its tables, plus what is not yet checkpointed. The lanes index
 * the cached tasks, and each knows from where on its entries may be on disk only.
 */
@NullMarked
package dev.scheduler.core.partition.memory;

import org.jspecify.annotations.NullMarked;
