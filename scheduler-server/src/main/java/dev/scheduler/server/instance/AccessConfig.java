package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import dev.scheduler.core.model.record.Limits;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.server.access.Caller;
import dev.scheduler.server.access.Guard;
import dev.scheduler.server.access.Renewable;
import dev.scheduler.server.access.Role;
import dev.scheduler.server.access.SameSite;
import dev.scheduler.server.access.Tls;
import dev.scheduler.server.access.Tokens;
import dev.scheduler.server.cluster.Endpoint;
import dev.scheduler.server.http.HttpSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings that say who may connect, how, and how many at once. */
final class AccessConfig {
  private static final Logger LOG = LoggerFactory.getLogger(AccessConfig.class);
  private static final int SAFE_SECRET_LENGTH = 16;
  private static final int MOST = 1_000_000;

  private AccessConfig() {}

  static HttpSettings http(ConfigSection all, Endpoint endpoint) {

    Set<String> hosts =
        Stream.concat(
                Stream.of(endpoint.host(), endpoint.advertisedHost()),
                all.config().getStringList("allowed-hosts").stream())
            .map(
                host ->
                    host.strip()
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("^https?://", "")
                        .replaceFirst("(:\\d+)?/?$", ""))
            .collect(Collectors.toSet());
    return new HttpSettings(
        all.number("port", 0, 65_535),
        tls(
            all,
            "tls",
            List.of("certificate", "key"),
            files -> Tls.serving(files.get(0), files.get(1))),
        guard(all.config(), new SameSite(hosts)),
        new HttpSettings.Capacity(
            all.number("max-connections", 1, MOST),
            all.number("max-polls", 1, MOST),
            all.number("max-calls", 1, 10_000),
            Math.max(Limits.REQUEST_BYTES, Runtime.getRuntime().maxMemory() / 16),
            Duration.ofMillis(all.durationMs("client-timeout", Duration.ofHours(1)))));
  }

  static @Nullable Renewable<SSLContext> clusterTls(ConfigSection all) {
    return tls(
        all,
        "cluster-tls",
        List.of("certificate", "key", "authority"),
        files -> Tls.mutual(files.get(0), files.get(1), files.get(2)));
  }

  /** Refuses to open either port to other machines with nothing to guard it. */
  static void requireGuarded(Config config, String host) {
    List<String> lacking = new ArrayList<>();
    if (config.getList("tokens").isEmpty()) {
      lacking.add("tokens for the HTTP port");
    }
    if (config.getObject("cluster-tls").isEmpty()) {
      lacking.add("cluster-tls for the cluster port");
    }
    if (!lacking.isEmpty() && !config.getBoolean("insecure")) {
      throw new StartException(
          "host %s is beyond loopback, where anyone who can connect could do anything; set %s, or give --insecure if a firewall guards it"
              .formatted(Names.quote(host), String.join(" and ", lacking)));
    }
  }

  /**
   * {@code unguarded} serves while there are no tokens. Once there are some, it never does again.
   */
  private static Renewable<Guard> guard(Config first, Guard unguarded) {
    Function<Config, Guard> read =
        config -> {
          Map<String, Caller> tokens = ConfigSource.explaining(() -> tokens(config));
          return tokens.isEmpty() ? unguarded : new Tokens(tokens);
        };
    return new Renewable<>(
        "tokens",
        first,
        config -> material(config, "tokens"),
        () -> read.apply(first),
        (config, before) -> {
          Guard next = read.apply(config);
          if (before instanceof Tokens && !(next instanceof Tokens)) {
            throw new StartException(
                "the file has none, which would open the service; restart it if that is meant");
          }
          return next;
        });
  }

  private static @Nullable Renewable<SSLContext> tls(
      ConfigSection all, String key, List<String> keys, Function<List<Path>, SSLContext> load) {
    if (all.config().getObject(key).isEmpty()) {
      return null;
    }
    ConfigSection section = new ConfigSection(all.config().getConfig(key), key + ".").only(keys);
    List<Path> files =
        all.checking(key, () -> keys.stream().map(section::text).map(Path::of).toList());
    return new Renewable<>(
        key,
        all.config(),
        any -> files.stream().map(AccessConfig::content).toList(),
        () -> all.checking(key, () -> load.apply(files)),
        (any, before) -> load.apply(files));
  }

  private static Object material(Config config, String key) {
    return config.hasPath(key) ? config.getValue(key).unwrapped() : "none";
  }

  private static Object content(Path file) {
    try {
      return ByteBuffer.wrap(Files.readAllBytes(file));
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static Map<String, Caller> tokens(Config config) {
    Map<String, Caller> bySecret = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (Config entry : config.getConfigList("tokens")) {
      ConfigSection token =
          new ConfigSection(entry, "tokens[" + names.size() + "].")
              .only(List.of("name", "secret", "role", "tenants", "pools", "max-calls"));
      Caller caller = caller(token, config.getList("tokens").size());
      String secret = token.text("secret");
      if (!secret.matches("[ -~]+")) {
        throw token.refusal("secret", "must be printable ASCII, since it travels in a header");
      } else if (!names.add(caller.name())) {
        throw token.refusal("name", "is " + caller.name() + ", as is another token's");
      } else if (bySecret.put(secret, caller) != null) {
        throw token.refusal("secret", "is also another token's");
      } else if (secret.length() < SAFE_SECRET_LENGTH) {
        LOG.warn(
            "The secret of token {} is short enough to guess; 'openssl rand -hex 24' makes a good one",
            caller.name());
      }
    }
    return bySecret;
  }

  private static Caller caller(ConfigSection token, int tokens) {
    String name = token.checking("name", () -> Names.checkName("name", token.text("name")));
    Role role =
        Stream.of(Role.values())
            .filter(known -> known.label().equalsIgnoreCase(token.text("role")))
            .findFirst()
            .orElseThrow(() -> token.refusal("role", "must be admin, viewer, producer or worker"));
    return new Caller(
        name,
        role,
        scope(token, "tenants", role == Role.PRODUCER, role == Role.PRODUCER),
        scope(token, "pools", role == Role.PRODUCER || role == Role.WORKER, role == Role.WORKER),
        token.config().hasPath("max-calls")
            ? token.number("max-calls", 1, MOST)
            : Integer.MAX_VALUE,
        tokens);
  }

  /** A list that would not be obeyed is refused, since its writer would rely on it. */
  private static List<String> scope(
      ConfigSection token, String key, boolean applies, boolean required) {
    boolean given = token.config().hasPath(key);
    if (given && !applies) {
      throw token.refusal(key, "does not confine this role; leave it out");
    }
    List<String> names =
        given
            ? token.config().getStringList(key).stream().map(String::strip).distinct().toList()
            : List.of();
    if (names.isEmpty() && (given || required)) {
      throw token.refusal(key, "must list what the token is for, or be [\"*\"] for all");
    }
    if (!given || names.equals(Caller.ALL)) {
      return Caller.ALL;
    }
    return token.checking(
        key, () -> names.stream().map(name -> Names.checkName("a name", name)).toList());
  }
}
