package dev.scheduler.core.diagnosis;

import java.util.List;

/** What one instance says of itself. Its samples come oldest first. */
public record Report(
    String instance, List<Finding> findings, List<Sample> samples, List<Punctuality> punctuality) {}
