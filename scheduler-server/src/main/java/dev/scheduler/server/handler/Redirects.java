package dev.scheduler.server.handler;

import dev.scheduler.client.FatalException;
import dev.scheduler.client.transport.WebAddress;
import java.net.URI;
import java.net.URISyntaxException;

/**
 * Decides which redirects a forwarded task follows. Only 307 and 308 keep the POST and its body,
 * and only the same origin may see the task and the credentials.
 */
final class Redirects {
  private static final int MAX_FOLLOWED = 5;

  private Redirects() {}

  /**
   * Gives the URL to call next.
   *
   * @param followed how many redirects this attempt has followed already
   * @throws FatalException naming the target, if the redirect is not to be followed
   */
  static URI follow(URI from, int status, String location, int followed) {
    URI target;
    try {
      target = resolve(from, location);
    } catch (URISyntaxException e) {
      throw refusal(status, location, "that is not a valid URL");
    }
    if (status != 307 && status != 308) {
      throw refusal(status, target.toString(), "only 307 and 308 are followed");
    }
    if (!sameOrigin(from, target)) {
      throw refusal(status, target.toString(), "another scheme, host or port is not followed");
    }
    if (followed >= MAX_FOLLOWED) {
      throw refusal(status, target.toString(), MAX_FOLLOWED + " redirects are followed at most");
    }
    return target;
  }

  private static URI resolve(URI from, String location) throws URISyntaxException {
    // URI.resolve mistreats a base with no path, and a reference that is only a query.
    String path = from.getRawPath().isEmpty() ? "/" : from.getRawPath();
    String base = from.getScheme() + "://" + from.getRawAuthority() + path;
    return location.isEmpty() || location.startsWith("?")
        ? new URI(base + location)
        : new URI(base).resolve(new URI(location));
  }

  private static boolean sameOrigin(URI from, URI to) {
    return from.getScheme().equalsIgnoreCase(to.getScheme())
        && from.getHost().equalsIgnoreCase(to.getHost())
        && port(from) == port(to);
  }

  private static int port(URI url) {
    if (url.getPort() >= 0) {
      return url.getPort();
    }
    return url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
  }

  private static FatalException refusal(int status, String target, String why) {
    return new FatalException(
        "HTTP status %s: redirected to %s, but %s"
            .formatted(status, WebAddress.withoutSecrets(target), why));
  }
}
