package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Transport;
import java.util.List;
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

  List<String> urls() {
    String given = url == null ? System.getenv().getOrDefault("SCHEDULER_URL", "") : url;
    return List.of((url == null && given.isBlank() ? DEFAULT_URL : given).split(","));
  }

  /** It has no flag, since any user of the machine can read a command's arguments. */
  @Nullable String token() {
    return System.getenv("SCHEDULER_TOKEN");
  }

  Service service() {
    try {
      return new Service(new Transport(urls(), token()));
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }
}
