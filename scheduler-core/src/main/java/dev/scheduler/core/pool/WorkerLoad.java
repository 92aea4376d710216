package dev.scheduler.core.pool;

/** How much one worker can run, and how much it does. */
public record WorkerLoad(int slots, int running) {}
