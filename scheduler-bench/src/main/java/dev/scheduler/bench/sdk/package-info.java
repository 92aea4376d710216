/** The rows that set the Python and TypeScript workers beside Celery and BullMQ. */
@NullMarked
package dev.scheduler.bench.sdk;

import org.jspecify.annotations.NullMarked;
