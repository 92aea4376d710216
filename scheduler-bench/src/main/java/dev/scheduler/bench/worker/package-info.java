/** The process that runs handlers, and its check of each task. Both are the same on every side. */
@NullMarked
package dev.scheduler.bench.worker;

import org.jspecify.annotations.NullMarked;
