package dev.scheduler.server.local;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** A server that can be run locally. */
public enum Server {
  /** Greeted with an ApiVersions request: length, key 18, version 0, correlation id, no client. */
  KAFKA("Kafka", "0000000a" + "0012" + "0000" + "00000001" + "ffff"),

  /** Greeted with an OPTIONS frame: version 4, no flags, stream 1, opcode 5, no body. */
  CASSANDRA("Cassandra", "04" + "00" + "0001" + "05" + "00000000");

  private static final int NEWEST_JAVA_FOR_CASSANDRA = 21;
  private static final int ANSWER_TIMEOUT_MILLIS = 1000;

  private final String title;

  private final String greetingHex;

  Server(String title, String greetingHex) {
    this.title = title;

    this.greetingHex = greetingHex;
  }

  /** The name in messages. */
  public String title() {
    return title;
  }

  /** The name in paths. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  List<String> configFiles() {
    return this == KAFKA
        ? List.of("kafka.options", "kafka.properties")
        : List.of("cassandra.options", "cassandra.yaml", "cassandra-rackdc.properties");
  }

  void requireRunsOn(int javaVersion) {
    if (this == CASSANDRA && javaVersion > NEWEST_JAVA_FOR_CASSANDRA) {
      throw new LaunchException(
          "Cassandra cannot run on Java " + javaVersion + "; set JAVA_HOME to a JDK 17 or 21");
    }
  }

  /**
   * Whether a request gets a reply. An open port is not enough: a server binds before it serves.
   */
  boolean answersOn(String host, int port) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, port), ANSWER_TIMEOUT_MILLIS);
      socket.setSoTimeout(ANSWER_TIMEOUT_MILLIS);
      socket.getOutputStream().write(HexFormat.of().parseHex(greetingHex));
      // A socket can be given the very port that it connects to, and then hears its own greeting.
      return socket.getLocalPort() != port && socket.getInputStream().read() >= 0;
    } catch (IOException notYet) {
      return false;
    }
  }
}
