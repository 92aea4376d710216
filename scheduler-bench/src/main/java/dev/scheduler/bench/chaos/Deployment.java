package dev.scheduler.bench.chaos;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.process.Time;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.Request;
import dev.scheduler.client.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Three instances and their servers. With one site they share a broker and a Cassandra node, and
 * every connection of an instance passes a {@link Link}. With three, each site has its own servers.
 *
 * <p>Linked processes all call themselves {@code localhost}, and each instance has a hosts file
 * that resolves this to the address of its own links.
 */
final class Deployment {
  static final String NAME = "chaos";
  static final int INSTANCES = 3;
  static final String RESTORED = "restored";

  private static final int FORMING_LIMIT_SECONDS = 180;

  /**
   * The optimizing compiler takes half a core for minutes after each start, and instances here
   * seldom live long enough to gain from it. On a small machine that alone would make tasks late.
   */
  private static final String INSTANCE_OPTIONS =
      "-Xmx512m -XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=1";

  final List<Part> instances = new ArrayList<>();

  /** Kafka and then Cassandra, or else each site's two. */
  final List<Part> servers = new ArrayList<>();

  private final Site site;
  private final int sites;
  private final int founding;

  /** How many partitions the topic has, as far as a producer that keeps up to date knows. */
  volatile int topicPartitions;

  private final String jvmOptions;
  private final Map<List<Integer>, Link> links = new HashMap<>();
  private final List<Integer> ports = freePairs(2 + 2 * INSTANCES);

  /** The options are for the instances' JVMs. */
  Deployment(Site site, int sites, int partitions, String jvmOptions) {
    founding = partitions;
    topicPartitions = partitions;
    this.jvmOptions = jvmOptions;
    this.site = site;
    this.sites = sites;
    if (sites == 1) {
      servers.add(infra("kafka", "--only", "kafka", "--kafka-host", "localhost"));
      servers.add(infra("cassandra", "--only", "cassandra"));
    } else {
      IntStream.rangeClosed(1, sites).forEach(number -> servers.add(node(number)));
    }
    servers.forEach(Part::awaitReady);
    for (int index = 0; index < INSTANCES; index++) {
      instances.add(instance(index, NAME));
      // The first makes the keyspace and the topic, and the others start side by side.
      instances.get(0).awaitReady();
    }
    instances.forEach(Part::awaitReady);
    for (long began = System.nanoTime(); !whole(); Time.pause(1)) {
      if (Time.secondsSince(began) > FORMING_LIMIT_SECONDS) {
        throw new BenchException("the instances have not shared out the partitions");
      }
    }
  }

  /** Starts one site's broker and Cassandra node. */
  Part node(int number) {
    return infra(
        "site-" + number, "--nodes", Integer.toString(sites), "--node", Integer.toString(number));
  }

  /** How many partitions the service was created with. */
  int founding() {
    return founding;
  }

  /**
   * Kills all instances, and starts one on the restored keyspace where the workers will find it.
   */
  void switchToRestored() {
    instances.forEach(instance -> instance.child().killFamily());
    instance(0, RESTORED).awaitReady();
  }

  String brokers() {
    return addresses(kafkaPort());
  }

  /** All instances' URLs, starting from one of them. */
  List<String> urls(int first) {
    return IntStream.range(first, first + INSTANCES)
        .map(index -> index % INSTANCES)
        .mapToObj(index -> "http://" + Site.HOST + ":" + httpPort(index))
        .toList();
  }

  /** The folder of the only broker's partitions. */
  Path kafkaLogs() {
    return site.folder().resolve("data/kafka/data");
  }

  int kafkaPort() {
    return ports.get(0);
  }

  int cassandraPort() {
    return ports.get(1);
  }

  int clusterPort(int instance) {
    return ports.get(2 + instance);
  }

  Link link(int instance, int port) {
    return requireNonNull(links.get(List.of(instance, port)));
  }

  /** Whether every instance sees all three, with the partitions running and spread evenly. */
  boolean whole() {
    site.checkAlive();
    return urls(0).stream().allMatch(Deployment::seesAllWell);
  }

  /** The instance that has the default pool, or the first one if that is not known just now. */
  int homeOfDefaultPool() {
    try {
      Reply reply = new Transport(urls(0), null).call(Request.of("GET", "/v1/cluster"));
      int partition = Plan.homeOf(Plan.DEFAULT) % founding;
      String owner =
          new ObjectMapper()
              .readTree(reply.body())
              .path("partitions")
              .path(partition)
              .path("owner")
              .asText();
      return IntStream.range(0, INSTANCES)
          .filter(index -> owner.endsWith(":" + httpPort(index)))
          .findFirst()
          .orElse(0);
    } catch (IOException unknown) {
      return 0;
    }
  }

  private static boolean seesAllWell(String url) {
    try {
      Reply reply = new Transport(List.of(url), null).call(Request.of("GET", "/v1/cluster"));
      JsonNode view = new ObjectMapper().readTree(reply.body());
      IntSummaryStatistics owned =
          view.path("instances")
              .valueStream()
              .mapToInt(instance -> instance.path("partitions").size())
              .summaryStatistics();
      return owned.getCount() == INSTANCES
          && owned.getMax() - owned.getMin() <= 1
          && view.path("partitions")
              .valueStream()
              .allMatch(
                  partition ->
                      partition.path("state").asText().equals("running")
                          && partition.path("lag").isNumber());
    } catch (IOException notYet) {
      return false;
    }
  }

  int httpPort(int instance) {
    return ports.get(2 + INSTANCES + instance);
  }

  private String addresses(int port) {
    return IntStream.rangeClosed(1, sites)
        .mapToObj(number -> "127.0.0." + number + ":" + port)
        .collect(Collectors.joining(","));
  }

  private Part infra(String name, String... more) {
    ProcessBuilder command =
        Site.scheduler(
            "",
            "infra",
            "--data",
            site.folder().resolve("data").toString(),
            "--kafka-port",
            Integer.toString(kafkaPort()),
            "--cassandra-port",
            Integer.toString(cassandraPort()));
    command.command().addAll(List.of(more));
    return new Part(site, name, command);
  }

  private Part instance(int index, String service) {
    boolean linked = sites == 1 && service.equals(NAME);
    String options = INSTANCE_OPTIONS + (linked ? " -Djdk.net.hosts.file=" + linkUp(index) : "");
    ProcessBuilder command =
        Site.scheduler(
            options + " " + jvmOptions,
            "server",
            "--name",
            service,
            "--partitions",
            Integer.toString(founding),
            "--port",
            Integer.toString(httpPort(index)),
            "--cluster-port",
            Integer.toString(clusterPort(index)),
            "--advertised-host",
            linked ? "localhost" : Site.HOST,
            "--site",
            "site-" + (linked ? 1 : index + 1),
            "--kafka",
            linked ? "localhost:" + kafkaPort() : brokers(),
            "--cassandra",
            linked ? "localhost:" + cassandraPort() : addresses(cassandraPort()));
    return new Part(site, service.equals(NAME) ? "instance-" + (index + 1) : service, command);
  }

  /** Makes an instance's links, and gives its hosts file. */
  private Path linkUp(int instance) {
    String host = "127.0.10." + (instance + 1);
    for (int port : ports.subList(0, 2 + INSTANCES)) {
      links.put(List.of(instance, port), site.own(new Link(host, port)));
    }
    try {
      return Files.writeString(
          site.folder().resolve("hosts-" + instance),
          host + " localhost " + InetAddress.getLocalHost().getHostName() + "\n");
    } catch (IOException e) {
      throw new BenchException("cannot write a hosts file", e);
    }
  }

  /**
   * Free ports, each with a free one above it. They are below the range that the system gives to
   * connections, so none is taken while its process is down.
   */
  private static List<Integer> freePairs(int count) {
    int first = 2 * ThreadLocalRandom.current().nextInt(10_000, 15_000);
    return IntStream.iterate(first, port -> port + 2)
        .filter(port -> free(port) && free(port + 1))
        .limit(count)
        .boxed()
        .toList();
  }

  private static boolean free(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
