/**
 * The key of a queue. It is apart from the rest of a task, which is in {@code model.task}, because
 * allocation policies compile against it.
 */
@NullMarked
package dev.scheduler.core.task;

import org.jspecify.annotations.NullMarked;
