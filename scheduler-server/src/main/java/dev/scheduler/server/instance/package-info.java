/** One instance of the service: its config, and its parts put together. */
@NullMarked
package dev.scheduler.server.instance;

import org.jspecify.annotations.NullMarked;
