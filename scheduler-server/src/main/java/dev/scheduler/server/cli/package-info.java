/**
 * The {@code scheduler} command, one class for each subcommand.
 *
 * <p>Every subcommand's class is loaded on every run, so none may start a logger, Akka or a Kafka
 * client from a field's initializer.
 */
@NullMarked
package dev.scheduler.server.cli;

import org.jspecify.annotations.NullMarked;
