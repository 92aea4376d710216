/** What the actors count and record about their work, for metrics, logs and the diagnosis. */
@NullMarked
package dev.scheduler.core.actor.metrics;

import org.jspecify.annotations.NullMarked;
