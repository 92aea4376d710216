/** Cron expressions: their syntax, and the times that they mean in a zone. */
@NullMarked
package dev.scheduler.core.model.cron;

import org.jspecify.annotations.NullMarked;
