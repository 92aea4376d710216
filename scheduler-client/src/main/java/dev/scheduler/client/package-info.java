/**
 * The Java SDK.
 *
 * <p>Describe work as a {@link dev.scheduler.client.Task}, and send it with a {@link
 * dev.scheduler.client.SchedulerClient} (HTTP) or a {@link dev.scheduler.client.KafkaTaskProducer}.
 * A {@link dev.scheduler.client.Worker} runs it, and a {@link dev.scheduler.client.TestAttempt}
 * tries a handler with no service.
 */
@NullMarked
package dev.scheduler.client;

import org.jspecify.annotations.NullMarked;
