package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "cluster",
    subcommands = GrowCommand.class,
    description = "Shows the instances, and the partitions that are not running or are behind.")
final class ClusterCommand extends ReplyCommand {
  @Option(names = "--all", description = "Shows every partition.")
  boolean all;

  @Override
  Request request() {
    return Request.of("GET", "/v1/cluster");
  }

  @Override
  void print(JsonObject cluster, PrintWriter out) {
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
    // An instance of the first release says nothing of the format.
    if (!cluster.json("format").isEmpty()) {
      printFormat(cluster.object("format"), out);
    }
    if (!cluster.text("growingTo").isEmpty()) {
      out.println(
          "It is growing. To follow that, run: scheduler cluster grow --partitions "
              + cluster.text("growingTo"));
    }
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

  private static void printFormat(JsonObject format, PrintWriter out) {
    out.println("The stored format is at version " + format.number("version") + ".");
    List<JsonObject> holdouts = format.objects("heldBackBy");
    if (!holdouts.isEmpty()) {
      Table table = Table.headed("VERSION " + format.number("newest") + " WAITS FOR", "REASON");
      holdouts.forEach(holdout -> table.add(holdout.text("name"), holdout.text("reason")));
      out.println();
      table.print(out);
    }
  }

  private static boolean running(JsonObject partition) {
    return partition.text("state").equals("running");
  }
}
