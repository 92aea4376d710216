package dev.scheduler.server.local;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The main class of a child JVM: runs one server, and ends it when the launcher is gone.
 *
 * <p>This one class file is copied to the server's class path, so it can have no nested classes and
 * use nothing else of the project.
 */
final class ChildMain {
  private static final String KAFKA_CONFIG = "conf/kafka.properties";

  /** Kafka's cluster id. All nodes need the same one to form a cluster. */
  private static final String CLUSTER_ID = "c2NoZWR1bGVyLWxvY2FsIQ";

  private ChildMain() {}

  public static void main(String[] arguments) {
    Thread watcher = new Thread(ChildMain::haltWithLauncher, "launcher-watcher");
    watcher.setDaemon(true);
    watcher.start();
    try {
      if (arguments[0].equals("kafka")) {
        formatKafkaStorage();
        run("kafka.Kafka", KAFKA_CONFIG);
      } else {
        run("org.apache.cassandra.service.CassandraDaemon");
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  /**
   * Standard input closes however the launcher ends. The lock on the data goes with it, so there is
   * no time for a clean stop; both servers recover from their logs.
   */
  private static void haltWithLauncher() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /**
   * Formats Kafka's storage if it is new. Doing so in the broker's own JVM saves loading most of
   * Kafka twice.
   */
  private static void formatKafkaStorage() throws ReflectiveOperationException {
    if (Files.exists(Path.of("data", "meta.properties"))) {
      return;
    }
    String[] arguments = {"format", "--config", KAFKA_CONFIG, "--cluster-id=" + CLUSTER_ID};
    Class.forName("kafka.tools.StorageTool")
        .getMethod("execute", String[].class, PrintStream.class)
        .invoke(null, arguments, System.out);
  }

  private static void run(String mainClass, String... arguments)
      throws ReflectiveOperationException {
    Class.forName(mainClass).getMethod("main", String[].class).invoke(null, (Object) arguments);
  }
}
