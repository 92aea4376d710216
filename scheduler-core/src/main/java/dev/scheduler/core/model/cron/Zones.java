package dev.scheduler.core.model.cron;

import dev.scheduler.core.model.record.Names;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Set;
import java.util.TreeSet;

/** Time zones as people write them. */
public final class Zones {
  public static final String DEFAULT = "UTC";

  private Zones() {}

  /**
   * A name in any letter case, or an offset. Throws {@link IllegalArgumentException} with the
   * nearest name.
   */
  public static ZoneId parse(String text) {
    String name = text.strip().replace(' ', '_');
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      Set<String> known = new TreeSet<>(ZoneId.getAvailableZoneIds());
      return known.stream()
          .filter(name::equalsIgnoreCase)
          .findFirst()
          .map(ZoneId::of)
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      Names.quote(text)
                          + " is no time zone; give a name like "
                          + suggest(name, known),
                      e));
    }
  }

  private static String suggest(String name, Set<String> known) {
    if (name.contains("/")) {
      return Names.nearest(name, known);
    }
    return known.stream()
        .filter(zone -> zone.substring(zone.lastIndexOf('/') + 1).equalsIgnoreCase(name))
        .findFirst()
        .orElse("America/New_York");
  }
}
