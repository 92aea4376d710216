/** What instances say to each other, and its form in bytes. */
@NullMarked
package dev.scheduler.core.wire;

import org.jspecify.annotations.NullMarked;
