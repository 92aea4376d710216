/** Immutable bytes, and the compact binary form that stored values and keys are written in. */
@NullMarked
package dev.scheduler.core.bytes;

import org.jspecify.annotations.NullMarked;
