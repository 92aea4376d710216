package dev.scheduler.client;

import java.time.Duration;

/**
 * Thrown by a handler that was told to slow down. It hands the task back with no attempt used, and
 * for a while the pool starts no other task of the same tenant, or of the same type.
 */
public final class HoldException extends ReleaseException {
  private static final long serialVersionUID = 1;

  private final String scope;
  private final Duration pause;

  private HoldException(String message, String scope, Duration pause) {
    super(message);
    this.scope = scope;
    this.pause = Forms.notNegative("pause", pause);
  }

  /** Holds the task's tenant. Its other tasks wait for an hour at most. */
  public static HoldException ofTenant(String message, Duration pause) {
    return new HoldException(message, "tenant", pause);
  }

  /** Holds the task's type, in all tenants. The other tasks wait for an hour at most. */
  public static HoldException ofType(String message, Duration pause) {
    return new HoldException(message, "type", pause);
  }

  String scope() {
    return scope;
  }

  Duration pause() {
    return pause;
  }
}
