package dev.scheduler.server.access;

import java.util.Locale;
import java.util.Set;

/** What a token is for. */
public enum Role {
  ADMIN(Need.values()),
  VIEWER(Need.OBSERVE, Need.READ, Need.INPUTS),
  PRODUCER(Need.READ, Need.INPUTS, Need.SUBMIT, Need.WRITE),
  WORKER(Need.POLL, Need.REPORT, Need.INPUTS);

  @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable one.
  private final Set<Need> meets;

  Role(Need... meets) {
    this.meets = Set.of(meets);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean meets(Need need) {
    return meets.contains(need);
  }
}
