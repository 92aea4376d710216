/** What the service says of itself: why a task waits, what is wrong, and the evidence for both. */
@NullMarked
package dev.scheduler.core.diagnosis;

import org.jspecify.annotations.NullMarked;
