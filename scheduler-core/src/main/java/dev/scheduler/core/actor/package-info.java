/** The actors. Each turns messages into calls on the rules, and gives them time and a thread. */
@NullMarked
package dev.scheduler.core.actor;

import org.jspecify.annotations.NullMarked;
