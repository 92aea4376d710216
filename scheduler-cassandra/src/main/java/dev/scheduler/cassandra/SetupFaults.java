package dev.scheduler.cassandra;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.typesafe.config.ConfigException;
import dev.scheduler.core.port.SetupException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells the driver's failures that waiting cannot mend from those that it can. */
final class SetupFaults {
  /** What a node answers to any password while too few copies of the roles are up. */
  private static final String ROLES_UNREADABLE = "Unable to perform auth";

  private SetupFaults() {}

  /** Gives a {@link SetupException} that names the cause, or else the failure as it is. */
  static RuntimeException classify(RuntimeException failure) {
    return causes(failure).stream()
        .flatMap(cause -> explain(cause).stream())
        .findFirst()
        .<RuntimeException>map(message -> new SetupException(message, failure))
        .orElse(failure);
  }

  private static Optional<String> explain(Throwable cause) {
    if (cause instanceof ConfigException) {
      return Optional.of("cassandra-driver: " + cause.getMessage());
    } else if (cause instanceof IllegalArgumentException && says(cause, "(specified by ")) {
      // The driver's own message does not say that a trust store is missing or has another
      // password.
      String unreadable = first(IOException.class, cause).map(io -> ": " + io).orElse("");
      return Optional.of("cassandra-driver: " + cause.getMessage() + unreadable);
    } else if (cause instanceof IllegalStateException && says(cause, "from different DCs")) {
      return Optional.of(
          "the nodes in cassandra are in several data centres; set datacenter to this instance's own");
    } else if (cause instanceof AllNodesFailedException failed) {
      return failed.getAllErrors().entrySet().stream()
          .flatMap(
              errors ->
                  errors.getValue().stream()
                      .flatMap(error -> refusal(errors.getKey(), error).stream()))
          .findFirst();
    }
    return Optional.empty();
  }

  private static Optional<String> refusal(Node node, Throwable error) {
    if (error instanceof AuthenticationException && !says(error, ROLES_UNREADABLE)) {
      return Optional.of("Cassandra refused the credentials: " + error.getMessage());
    }
    // Any other failure of a handshake may be no more than a node that is stopping or slow.
    return first(CertificateException.class, error)
        .map(
            untrusted ->
                "the certificate of Cassandra at %s is not trusted: %s"
                    .formatted(node.getEndPoint(), root(untrusted).getMessage()));
  }

  private static boolean says(Throwable failure, String words) {
    return String.valueOf(failure.getMessage()).contains(words);
  }

  private static Optional<Throwable> first(Class<? extends Throwable> kind, Throwable failure) {
    return causes(failure).stream().filter(kind::isInstance).findFirst();
  }

  private static Throwable root(Throwable failure) {
    List<Throwable> causes = causes(failure);
    return causes.get(causes.size() - 1);
  }

  private static List<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
  }
}
