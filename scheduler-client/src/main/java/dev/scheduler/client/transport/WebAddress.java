package dev.scheduler.client.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A URL that a user gave, with its {@code user:password@} taken out so that no message can show it.
 *
 * @param uri the URL without credentials
 * @param host the host's name. {@link URI#getHost} gives null for one with an underscore, which the
 *     names of containers often have.
 * @param basicAuthorization the value of the Authorization header, if the URL had credentials
 */
public record WebAddress(URI uri, String host, @Nullable String basicAuthorization) {
  private static final int MAX_PORT = 65_535;
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>(?i:https?)://)(?:(?<credentials>[^/?#]*)@)?"
              + "(?<rest>(?<host>\\[[^]]+]|[^/?#:@]+)(?::(?<port>\\d{1,5})?)?(?:[/?#].*)?)");

  /**
   * Reads a URL. One with no scheme is taken for http.
   *
   * @throws IllegalArgumentException if it is malformed. The message does not repeat the URL, since
   *     any part of a malformed one may be a password.
   */
  public static WebAddress parse(String given) {
    Matcher url = URL.matcher((given.contains("://") ? "" : "http://") + given.strip());
    if (!url.matches()
        || (url.group("port") != null && Integer.parseInt(url.group("port")) > MAX_PORT)) {
      throw malformed("check its scheme, host and port, and percent-encode a password");
    }
    String credentials = url.group("credentials");
    try {
      return new WebAddress(
          new URI(url.group("scheme") + url.group("rest")),
          url.group("host"),
          credentials == null || credentials.isEmpty() ? null : basic(credentials));
    } catch (URISyntaxException e) {
      throw malformed(e.getReason());
    }
  }

  /** A redirect's target for a message, without the credentials or query that may hold secrets. */
  public static String withoutSecrets(String location) {
    return location.replaceFirst("[?#].*", "").replaceFirst("//[^/]*@", "//");
  }

  @Override
  public String toString() {
    return uri.toString();
  }

  static IllegalArgumentException malformed(String cause) {
    return new IllegalArgumentException("not a URL such as http://127.0.0.1:8080: " + cause);
  }

  private static String basic(String credentials) {
    // Each character stands for one byte here, so that any percent-encoded byte is kept as it is.
    String bytes = new String(credentials.getBytes(UTF_8), ISO_8859_1);
    String pair = (bytes.contains(":") ? bytes : bytes + ":").replace("+", "%2B");
    try {
      byte[] decoded = URLDecoder.decode(pair, ISO_8859_1).getBytes(ISO_8859_1);
      return "Basic " + Base64.getEncoder().encodeToString(decoded);
    } catch (IllegalArgumentException quotesThePassword) {
      throw malformed("write a % in its user or password as %25");
    }
  }
}
