package dev.scheduler.core.settings;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import java.util.Collection;
import java.util.List;

/** What can be set, and which values it takes. */
public enum Field {
  PAUSED("paused"),
  LEASE("lease"),
  ALLOCATION("allocation"),
  RECYCLE("recycle"),
  WEIGHT("weight"),
  RESERVED("reserved"),
  MAX_RUNNING("maxRunning"),
  RATE("rate");

  private static final int MOST_WEIGHT = 1_000;
  private static final int MOST_SLOTS = 1_000_000;

  private final String label;

  Field(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Whether JSON has its values in quotes. */
  public boolean quoted() {
    return this == LEASE || this == ALLOCATION || this == RATE;
  }

  /**
   * The value in its usual form, or an {@link IllegalArgumentException} that says what is wrong
   * with it.
   */
  String check(String given, Collection<String> policies) {
    String text = given.strip();
    return switch (this) {
      case PAUSED, RECYCLE -> oneOf(text, List.of("true", "false"));
      case ALLOCATION -> oneOf(text, policies);
      case LEASE -> lease(text);
      case WEIGHT -> number(text, 1, MOST_WEIGHT);
      case RESERVED, MAX_RUNNING -> number(text, 0, MOST_SLOTS);
      case RATE -> Rate.parse(text).toString();
    };
  }

  private static String oneOf(String text, Collection<String> known) {
    return known.stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "must be " + String.join(" or ", known) + ", not " + Names.quote(text)));
  }

  private static String lease(String text) {
    long ms = Durations.parseMs(text);
    if (ms < PoolSettings.MIN_LEASE_MS || ms > PoolSettings.MAX_LEASE_MS) {
      throw new IllegalArgumentException(
          "must be from %s to %s"
              .formatted(
                  Durations.format(PoolSettings.MIN_LEASE_MS),
                  Durations.format(PoolSettings.MAX_LEASE_MS)));
    }
    return Durations.format(ms);
  }

  private static String number(String text, int least, int most) {
    // Many languages write every number with a fraction.
    String digits = text.replaceFirst("\\.0+$", "");
    int number = digits.matches("\\d{1,9}") ? Integer.parseInt(digits) : -1;
    if (number < least || number > most) {
      throw new IllegalArgumentException(
          "must be a whole number from %d to %d, not %s".formatted(least, most, Names.quote(text)));
    }
    return Integer.toString(number);
  }
}
