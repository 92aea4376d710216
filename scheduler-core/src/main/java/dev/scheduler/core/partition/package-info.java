/**
 * One partition's rules, by family. They read no clock and start no thread, and reach the world
 * only through the store, the topic and an outbox, so that a seeded simulation can run them whole.
 */
@NullMarked
package dev.scheduler.core.partition;

import org.jspecify.annotations.NullMarked;
