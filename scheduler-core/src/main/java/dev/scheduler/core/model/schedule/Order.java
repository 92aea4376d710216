package dev.scheduler.core.model.schedule;

import dev.scheduler.core.model.task.TaskKey;

/** A run that has been decided on. Its task is made in its own home partition, unless it exists. */
public record Order(TaskKey key, long runAtMs) {}
