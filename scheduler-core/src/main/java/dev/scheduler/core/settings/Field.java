package dev.scheduler.core.settings;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What can be set, and which values it takes. */
public enum Field {
  PAUSED("paused"),
  LEASE("lease"),
  ALLOCATION("allocation"),
  RECYCLE("recycle"),
  WEIGHT("weight"),
  RESERVED("reserved"),
  MAX_RUNNING("maxRunning"),
  RATE("rate"),
  OWNER("owner"),
  BLOCKED("blocked"),
  MAX_OPEN("maxOpen"),
  SUBMIT_RATE("submitRate"),
  POOLS("pools"),
  /** When a tenant's erasure began, which also names that erasure. Only the service sets it. */
  ERASURE_BEGAN("erasureBegan"),
  /** Which erasure is done and when, as two times with a space between. */
  ERASURE_DONE("erasureDone");

  private static final int MOST_WEIGHT = 1_000;
  private static final int MOST_SLOTS = 1_000_000;

  private static final int MOST_OPEN = 999_999_999;
  private static final int MOST_POOLS = 100;

  private final String label;

  Field(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  /** Whether JSON has its values in quotes. */
  public boolean quoted() {
    return this == LEASE
        || this == ALLOCATION
        || this == RATE
        || this == OWNER
        || this == SUBMIT_RATE;
  }

  /**
   * The value in its usual form, or an {@link IllegalArgumentException} that says what is wrong
   * with it.
   */
  String check(String given, Collection<String> policies) {
    String text = given.strip();
    return switch (this) {
      case PAUSED, RECYCLE, BLOCKED -> oneOf(text, List.of("true", "false"));
      case ALLOCATION -> oneOf(text, policies);
      case LEASE -> lease(text);
      case WEIGHT -> number(text, 1, MOST_WEIGHT);
      case RESERVED, MAX_RUNNING -> number(text, 0, MOST_SLOTS);
      case RATE, SUBMIT_RATE -> Rate.parse(text).toString();
      case OWNER -> Names.checkName("the name", text);
      case MAX_OPEN -> number(text, 0, MOST_OPEN);
      case POOLS -> pools(text);
      case ERASURE_BEGAN, ERASURE_DONE -> text;
    };
  }

  /** The names in a JSON array, or in a text with commas between. */
  static List<String> names(String text) {
    return Stream.of(text.split("[\\[\\]\",]"))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .distinct()
        .sorted()
        .toList();
  }

  private static String pools(String text) {
    List<String> pools = names(text);
    if (pools.size() > MOST_POOLS) {
      throw new IllegalArgumentException("must name " + MOST_POOLS + " pools at most");
    }
    return pools.stream()
        .map(
            pool ->
                '"' + (pool.equals(Section.EACH) ? pool : Names.checkName("a pool", pool)) + '"')
        .collect(Collectors.joining(",", "[", "]"));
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
