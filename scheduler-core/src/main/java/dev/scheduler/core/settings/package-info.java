/** A pool's settings: their names and checks, how they are changed, and what they come to. */
@NullMarked
package dev.scheduler.core.settings;

import org.jspecify.annotations.NullMarked;
