package dev.scheduler.client;

/**
 * Leaves a handler whose task is to wait. It is an error, so that {@code catch (Exception e)} lets
 * it pass. A handler that catches it all the same is still suspended.
 */
public final class Suspension extends Error {
  private static final long serialVersionUID = 1;

  Suspension(String message) {
    super(message, null, false, false);
  }
}
