/** The calls that a partition answers, and how one request is put together from all partitions. */
@NullMarked
package dev.scheduler.core.query;

import org.jspecify.annotations.NullMarked;
