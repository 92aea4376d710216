/** The sample producer and worker of {@code dev --demo}, written with the SDK as a user would. */
@NullMarked
package dev.scheduler.server.demo;

import org.jspecify.annotations.NullMarked;
