package dev.scheduler.server.access;

/** A call is not allowed. The message says why, and holds no secret. */
public final class DeniedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  private DeniedException(int status, String why) {
    super(why, null, false, false);
    this.status = status;
  }

  static DeniedException unknown(String why) {
    return new DeniedException(401, why);
  }

  static DeniedException forbidden(String why) {
    return new DeniedException(403, why);
  }

  public int status() {
    return status;
  }
}
