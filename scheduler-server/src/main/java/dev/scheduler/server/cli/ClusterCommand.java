package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "cluster",
    description = "Shows the instances, and the partitions that are not running or are behind.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ClusterCommand implements Runnable {
  @Spec CommandSpec spec;

  @Option(names = "--all", description = "Shows every partition.")
  boolean all;

  @Option(names = "--json", description = "Prints the service's reply.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    JsonObject cluster = options.service().call(Request.of("GET", "/v1/cluster"));
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(cluster.json());
      return;
    }
    List<JsonObject> partitions = cluster.objects("partitions");
    Table instances = Table.headed("INSTANCE", "STATE", "SITE", "PARTITIONS", "REGISTRY");
    for (JsonObject instance : cluster.objects("instances")) {
      String name = instance.text("name");
      long owned =
          partitions.stream().filter(partition -> partition.text("owner").equals(name)).count();
      instances.add(
          name,
          instance.text("state"),
          instance.text("site"),
          Long.toString(owned),
          instance.text("registry").equals("true") ? "here" : "");
    }
    instances.print(out);

    long running = partitions.stream().filter(ClusterCommand::running).count();
    out.println("\n" + running + " of " + partitions.size() + " partitions are running.");
    List<JsonObject> shown =
        partitions.stream()
            .filter(partition -> all || !running(partition) || !partition.text("lag").equals("0"))
            .toList();
    if (!shown.isEmpty()) {
      Table table = Table.headed("PARTITION", "STATE", "OWNER", "LAG");
      for (JsonObject partition : shown) {
        String lag = partition.text("lag");
        table.add(
            partition.text("id"),
            partition.text("state"),
            partition.text("owner"),
            lag.isEmpty() ? "unknown" : lag);
      }
      out.println();
      table.print(out);
    }
  }

  private static boolean running(JsonObject partition) {
    return partition.text("state").equals("running");
  }
}
