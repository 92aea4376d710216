/** Which instance holds which partition, as the instances tell each other. */
@NullMarked
package dev.scheduler.core.actor.routing;

import org.jspecify.annotations.NullMarked;
