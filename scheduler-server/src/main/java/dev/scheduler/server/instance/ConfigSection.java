package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import java.time.Duration;
import java.util.Collection;
import java.util.function.Supplier;

/** One object of the config, whose refusals name the key. */
record ConfigSection(Config config, String prefix) {
  /** Refuses any key but these. */
  ConfigSection only(Collection<String> known) {
    for (String key : config.root().keySet()) {
      if (!known.contains(key)) {
        throw new StartException(
            "unknown setting %s%s; the nearest is %s"
                .formatted(prefix, key, Names.nearest(key, known)));
      }
    }
    return this;
  }

  String text(String key) {
    String text = config.hasPath(key) ? config.getString(key).strip() : "";
    if (text.isEmpty()) {
      throw refusal(key, "is missing or empty");
    }
    return text;
  }

  int number(String key, int least, int most) {
    Number number = config.getNumber(key);
    if (number.doubleValue() != number.intValue()
        || number.intValue() < least
        || number.intValue() > most) {
      throw refusal(
          key, "is %s, but must be a whole number from %d to %d".formatted(number, least, most));
    }
    return number.intValue();
  }

  long durationMs(String key, Duration most) {
    long ms = checking(key, () -> Durations.parseMs(config.getString(key)));
    if (ms == 0 || ms > most.toMillis()) {
      throw refusal(key, "must be above 0 and at most " + Durations.format(most.toMillis()));
    }
    return ms;
  }

  <T> T checking(String key, Supplier<T> read) {
    try {
      return read.get();
    } catch (IllegalArgumentException e) {
      throw new StartException(prefix + key + ": " + e.getMessage(), e);
    }
  }

  StartException refusal(String key, String why) {
    return new StartException(prefix + key + " " + why);
  }
}
