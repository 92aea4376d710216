package dev.scheduler.core.schedule;

import dev.scheduler.core.task.TaskKey;

/** A run that has been decided on. Its task is made in its own home partition, unless it exists. */
public record Order(TaskKey key, long runAtMs) {}
