package dev.scheduler.server.http;

import java.util.Collection;

/** Matches names whatever their letter case, {@code _} or {@code -}, as in a task record. */
final class Spelling {
  private Spelling() {}

  /** The known name that was meant, or a 400 with the nearest. */
  static String of(String kind, String given, Collection<String> known) {
    if (known.contains(given)) {
      return given;
    }
    String bare = given.replace("_", "").replace("-", "");
    return known.stream()
        .filter(bare::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> Problem.unknown(kind, given, known));
  }
}
