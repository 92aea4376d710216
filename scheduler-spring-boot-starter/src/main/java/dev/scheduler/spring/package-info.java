/** The Spring Boot starter: annotated handlers and schedules, an injected client, and an outbox. */
@NullMarked
package dev.scheduler.spring;

import org.jspecify.annotations.NullMarked;
