/** What the rules need of the task topic, and where on it a record belongs. */
@NullMarked
package dev.scheduler.core.port.topic;

import org.jspecify.annotations.NullMarked;
