package dev.scheduler.core.model.task;

/**
 * A task's live attempt.
 *
 * @param secret the part of its token that cannot be guessed
 * @param cancelled whether the worker is to be told to stop
 */
public record Attempt(long secret, String worker, long deadlineMs, boolean cancelled) {}
