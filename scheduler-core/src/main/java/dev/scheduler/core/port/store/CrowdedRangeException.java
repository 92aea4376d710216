package dev.scheduler.core.port.store;

import org.jspecify.annotations.Nullable;

/** A scan was given up because it met too many deleted or expired rows. A narrower one may pass. */
public final class CrowdedRangeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CrowdedRangeException(Shelf shelf, @Nullable Throwable cause) {
    super("a scan of " + shelf + " met too many tombstones", cause);
  }
}
