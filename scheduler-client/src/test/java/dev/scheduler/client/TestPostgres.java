package dev.scheduler.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL of its own for the tests of this JVM, made by {@code pg_virtualenv}. */
public final class TestPostgres {
  private static Process server;
  private static String url;

  private TestPostgres() {}

  /**
   * Its JDBC URL. It starts at the first call, and is removed when the JVM ends and so closes its
   * input.
   */
  public static synchronized String url() {
    if (url == null) {
      try {
        ProcessBuilder command =
            new ProcessBuilder(
                    "pg_virtualenv",
                    "-t",
                    "sh",
                    "-c",
                    "echo \"jdbc:postgresql://127.0.0.1:$PGPORT/postgres?user=$PGUSER&password=$PGPASSWORD\"; cat")
                .redirectErrorStream(true);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
          command.environment().put("PGPORT", Integer.toString(free.getLocalPort()));
        }
        server = command.start();
        List<String> said = new ArrayList<>();
        url =
            server
                .inputReader()
                .lines()
                .filter(line -> said.add(line) && line.startsWith("jdbc:"))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("PostgreSQL did not start: " + said));
        Runtime.getRuntime().addShutdownHook(new Thread(TestPostgres::stop));
      } catch (IOException e) {
        throw new UncheckedIOException("these tests need PostgreSQL, which bin/test installs", e);
      }
    }
    return url;
  }

  private static void stop() {
    try {
      server.getOutputStream().close();
      server.waitFor();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
