package dev.scheduler.core.diagnosis;

import dev.scheduler.core.model.task.TaskKey;
import java.util.List;

/**
 * A message that an actor has handled.
 *
 * @param tasks those that it concerned, or the first of them
 */
public record ActorMessage(
    long atMs,
    String instance,
    String actor,
    String message,
    long waitMicros,
    long handleMicros,
    List<TaskKey> tasks,
    int taskCount) {}
