package dev.scheduler.server.local;

import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One of the machines that local servers stand in for. Node 2 listens on 127.0.0.2, in rack site-2.
 *
 * @param founders how many nodes the clusters start with; one with a higher number joins them later
 * @param kafkaHost the name by which the broker tells clients to reach it, or empty for its address
 */
public record LocalNode(int number, int founders, String kafkaHost) {
  public static final LocalNode ALONE = new LocalNode(1, 1, "");

  private static final int MOST_COPIES = 3;

  public String host() {
    return host(number);
  }

  boolean alone() {
    return number == 1 && founders == 1;
  }

  /** What the templates of the servers' settings refer to. */
  Map<String, Object> variables(int port, int internalPort) {
    boolean founder = number <= founders;
    int copies = Math.min(MOST_COPIES, founders);
    return Map.ofEntries(
        Map.entry("host", host()),
        Map.entry("port", port),
        Map.entry("internalPort", internalPort),
        Map.entry("number", number),
        Map.entry("kafkaHost", kafkaHost.isEmpty() ? host() : kafkaHost),
        Map.entry("roles", founder ? "broker,controller" : "broker"),
        Map.entry(
            "controllerListener", founder ? ",CONTROLLER://" + host() + ":" + internalPort : ""),
        Map.entry("voters", founders(node -> node + "@" + host(node) + ":" + internalPort)),
        Map.entry("seeds", founders(node -> host(node) + ":" + internalPort)),
        Map.entry("copies", copies),
        Map.entry("inSync", Math.max(1, copies - 1)),
        Map.entry("brokerSessionMs", alone() ? 2_000 : 6_000),
        Map.entry("bootstrap", !founder),
        Map.entry("clustered", !alone()),
        Map.entry("ringDelayMs", alone() ? 0 : founder ? 2_000 : 15_000));
  }

  private String founders(IntFunction<String> address) {
    return IntStream.rangeClosed(1, founders).mapToObj(address).collect(Collectors.joining(","));
  }

  private static String host(int node) {
    return "127.0.0." + node;
  }
}
