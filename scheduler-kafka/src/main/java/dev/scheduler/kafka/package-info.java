/**
 * The task topic on Kafka: its set-up, its consumer, and its producer of submissions and forwards.
 */
@NullMarked
package dev.scheduler.kafka;

import org.jspecify.annotations.NullMarked;
