/** A task as a value: its identity, what was asked, its state, and the steps of its life. */
@NullMarked
package dev.scheduler.core.model.task;

import org.jspecify.annotations.NullMarked;
