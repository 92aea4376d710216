package dev.scheduler.core.simulation;

import org.jspecify.annotations.Nullable;

/** A guarantee or a rule was broken. */
final class Violation extends AssertionError {
  private static final long serialVersionUID = 1;

  Violation(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
