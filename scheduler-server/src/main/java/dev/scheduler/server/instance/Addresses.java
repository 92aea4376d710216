package dev.scheduler.server.instance;

import com.typesafe.config.Config;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.server.cluster.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the settings that are hosts and ports. */
final class Addresses {
  private Addresses() {}

  static Endpoint endpoint(ConfigSection all) {
    Config config = all.config();
    String host = all.text("host");
    try {
      InetAddress address = InetAddress.getByName(host);
      if (!address.isLoopbackAddress()) {
        AccessConfig.requireGuarded(config, host);
      }
      String advertised =
          config.hasPath("advertised-host")
              ? config.getString("advertised-host").strip()
              : address.isAnyLocalAddress() ? ownAddress() : host;
      // Akka's addresses are URIs, whose hosts have no underscores and put IPv6 in brackets.
      advertised = new URI("akka", null, advertised, 0, null, null, null).getHost();
      return new Endpoint(
          host, advertised, all.number("cluster-port", 0, 65_535), AccessConfig.clusterTls(all));
    } catch (UnknownHostException e) {
      throw new StartException("host: there is no address for " + e.getMessage(), e);
    } catch (URISyntaxException e) {
      throw new StartException(
          "advertised-host must be a host name or an address, with no port", e);
    }
  }

  /**
   * Instances on two machines that both called themselves loopback would take each other for
   * themselves.
   */
  private static String ownAddress() throws UnknownHostException {
    InetAddress own = InetAddress.getLocalHost();
    if (own.isLoopbackAddress()) {
      throw new StartException(
          "this machine's name resolves to loopback; give --advertised-host, at which other instances reach this one");
    }
    return own.getHostAddress();
  }

  static List<InetSocketAddress> list(Config config, String key, int defaultPort) {
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (String part : config.getString(key).split(",", -1)) {
      Matcher address =
          Pattern.compile("(\\[[0-9a-fA-F:]+]|[\\w.-]+)(?::(\\d{1,5}))?").matcher(part.strip());
      int port =
          !address.matches()
              ? 0
              : address.group(2) == null ? defaultPort : Integer.parseInt(address.group(2));
      if (port < 1 || port > 65_535) {
        throw new StartException(
            "%s must be HOST:PORT, or several with commas between, not %s"
                .formatted(key, Names.quote(part)));
      }
      addresses.add(InetSocketAddress.createUnresolved(address.group(1), port));
    }
    return addresses;
  }
}
