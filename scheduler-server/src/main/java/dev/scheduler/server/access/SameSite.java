package dev.scheduler.server.access;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.record.Names;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The guard of a service with no tokens: it admits everyone but web pages of other sites. Such a
 * page either calls across origins, which its browser tells, or has pointed its own name at this
 * machine.
 *
 * @param hosts the names with dots by which the service is reached, in lower case
 */
public record SameSite(Set<String> hosts) implements Guard {
  /** Addresses, and names that the public DNS cannot hold. */
  private static final Pattern LOCAL = Pattern.compile("\\[.*]|[\\d.]+|[^.]*|.*\\.localhost");

  private static final Pattern PORT = Pattern.compile(":\\d*$");

  @Override
  public Caller identify(Function<String, @Nullable String> headers) {
    String authority = requireNonNullElse(headers.apply("Host"), "");
    String host = host(authority);
    if (!hosts.contains(host) && !LOCAL.matcher(host).matches()) {
      throw DeniedException.forbidden(
          "with no tokens, the service does not answer to the name %s; add it to allowed-hosts"
              .formatted(Names.quote(host)));
    }
    if (!ownPage(headers, authority)) {
      throw DeniedException.forbidden(
          "with no tokens, a web page from another origin may not call the service");
    }
    return Caller.ANYONE;
  }

  private static boolean ownPage(Function<String, @Nullable String> headers, String authority) {
    String site = headers.apply("Sec-Fetch-Site");
    String origin = headers.apply("Origin");
    if (origin != null) {
      // A proxy may have rewritten the host, but no page can write the browser's own verdict.
      return "same-origin".equals(site)
          || origin.replaceFirst("^https?://", "").equalsIgnoreCase(authority);
    }
    // With no origin it is a program, or a read, such as by a link that someone follows.
    return site == null
        || site.equals("same-origin")
        || "navigate".equals(headers.apply("Sec-Fetch-Mode"));
  }

  private static String host(String authority) {
    return PORT.matcher(authority).replaceFirst("").toLowerCase(Locale.ROOT);
  }
}
