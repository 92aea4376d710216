package dev.scheduler.core.diagnosis;

import java.util.List;

/** A thread, and how much of one core it has just used. */
public record BusyThread(
    String instance, String name, String state, int cpuPercent, List<String> stack) {}
