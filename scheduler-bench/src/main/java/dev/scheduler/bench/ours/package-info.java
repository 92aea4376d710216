/** Our side, driven as users drive it: through {@code bin/scheduler} and the SDK. */
@NullMarked
package dev.scheduler.bench.ours;

import org.jspecify.annotations.NullMarked;
