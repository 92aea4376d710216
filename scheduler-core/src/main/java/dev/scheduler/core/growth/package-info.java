/**
 * How the whole service doubles its partitions. Each partition's own part is in {@code partition}.
 */
@NullMarked
package dev.scheduler.core.growth;

import org.jspecify.annotations.NullMarked;
