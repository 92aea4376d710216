/**
 * The handlers of {@code scheduler worker}, which let any command or web service do tasks without
 * knowing the worker protocol.
 */
@NullMarked
package dev.scheduler.server.handler;

import org.jspecify.annotations.NullMarked;
