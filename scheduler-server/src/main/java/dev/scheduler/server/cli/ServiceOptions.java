package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Transport;
import dev.scheduler.server.access.Tls;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where a client command finds the service. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServiceOptions {
  private static final String DEFAULT_URL = "http://127.0.0.1:8080";

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The service, or several instances with commas between. Default: SCHEDULER_URL, or else "
              + DEFAULT_URL
              + ". A token is read from SCHEDULER_TOKEN.")
  @Nullable String url;

  /** Also has this process trust the authority in SCHEDULER_CA_FILE, if that is set. */
  List<String> urls() {
    String authority = System.getenv().getOrDefault("SCHEDULER_CA_FILE", "");
    if (!authority.isEmpty()) {
      try {
        HttpsURLConnection.setDefaultSSLSocketFactory(
            Tls.trusting(Path.of(authority)).getSocketFactory());
      } catch (IllegalArgumentException e) {
        throw new CommandFailure("SCHEDULER_CA_FILE: " + e.getMessage(), e);
      }
    }
    String given = url == null ? System.getenv().getOrDefault("SCHEDULER_URL", "") : url;
    return List.of((url == null && given.isBlank() ? DEFAULT_URL : given).split(","));
  }

  /** The token has no flag, since any user of the machine can read a command's arguments. */
  @Nullable String token() {
    return System.getenv("SCHEDULER_TOKEN");
  }

  /** These options if they name a service, or else those given before the subcommand. */
  ServiceOptions or(ServiceOptions parent) {
    return url == null ? parent : this;
  }

  Service service() {
    try {
      return new Service(new Transport(urls(), token()));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }
}
