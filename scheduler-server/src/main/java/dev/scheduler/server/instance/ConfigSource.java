package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the settings come from. Flags win over {@code SCHEDULER_*} variables, and those over the
 * file.
 */
public final class ConfigSource {
  private static final List<String> FLAGS =
      List.of(
          "name",
          "port",
          "cluster-port",
          "host",
          "advertised-host",
          "insecure",
          "site",
          "kafka",
          "cassandra",
          "partitions",
          "hold-format",
          "log-format",
          "otlp-endpoint");
  private final Map<String, ?> flags;
  private final Map<String, String> variables = new HashMap<>();
  private final @Nullable Path file;
  private final Config first;

  ConfigSource(Map<String, ?> flags, Map<String, String> environment, @Nullable Path file) {
    this.flags = flags;
    this.file = file;
    for (String flag : FLAGS) {
      String value =
          environment.getOrDefault(
              "SCHEDULER_" + flag.toUpperCase(Locale.ROOT).replace('-', '_'), "");
      if (!value.isEmpty()) {
        variables.put(flag, value);
      }
    }
    first = read();
  }

  boolean hasFile() {
    return file != null;
  }

  /** All under {@code scheduler}, as it was at the start. */
  Config first() {
    return first;
  }

  /** The same as it is now. */
  Config read() {
    return explaining(
        () -> {
          Config defaults = ConfigFactory.parseResources(Settings.class, "defaults.conf");
          Config fromFile =
              file == null
                  ? ConfigFactory.empty()
                  : ConfigFactory.parseFile(
                      file.toFile(), ConfigParseOptions.defaults().setAllowMissing(false));
          Set<String> known = defaults.getObject("scheduler").keySet();
          requirePrefix(fromFile.root().keySet(), known);
          Config config =
              ConfigFactory.parseMap(flags, "a flag")
                  .withFallback(ConfigFactory.parseMap(variables, "a variable"))
                  .atKey("scheduler")
                  .withFallback(fromFile)
                  .withFallback(defaults)
                  .resolve()
                  .getConfig("scheduler");
          new ConfigSection(config, "scheduler.").only(known);
          return config;
        });
  }

  /** Turns the library's errors into ones that name the cause and hold no secret. */
  static <T> T explaining(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (ConfigException.UnresolvedSubstitution e) {
      throw new StartException(e.getMessage() + "; is that variable set?", e);
    } catch (ConfigException.Parse e) {
      // The parser quotes the text that it stumbled on, which may be part of a secret.
      throw new StartException(
          String.valueOf(e.getMessage()).replaceAll("'[^' ][^']+'(?!\\w)", "'...'"));
    } catch (ConfigException e) {
      // Where two values run together, it prints both whole.
      throw new StartException(
          String.valueOf(e.getMessage())
              .replaceFirst("(?s)(Cannot concatenate).*", "$1 an object or a list with text"));
    }
  }

  /** Other keys may stand beside {@code scheduler}, for substitutions to refer to. */
  private static void requirePrefix(Set<String> topLevel, Set<String> known) {
    for (String key : topLevel) {
      if (known.contains(key)) {
        throw new StartException(
            "the config file has %s at its top level; write it as scheduler.%s"
                .formatted(key, key));
      }
    }
    if (!topLevel.isEmpty() && !topLevel.contains("scheduler")) {
      throw new StartException(
          "the config file has nothing under scheduler, where every setting goes");
    }
  }
}
