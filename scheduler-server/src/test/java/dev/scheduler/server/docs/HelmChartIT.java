package dev.scheduler.server.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.server.access.Guard;
import dev.scheduler.server.access.Role;
import dev.scheduler.server.access.Tokens;
import dev.scheduler.server.instance.Settings;
import dev.scheduler.server.rig.Authority;
import dev.scheduler.server.sdk.Packages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Renders the chart, and starts from what it renders as far as that goes with no cluster. */
@Tag("sdks")
class HelmChartIT {
  private static final Path CHART = Page.ROOT.resolve("charts/scheduler");

  @TempDir Path folder;

  private List<JsonNode> render(String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "helm", "template", "jobs", CHART.toString(), "--output-dir", folder.toString()));
    command.addAll(List.of(options));
    Packages.run(folder, command.toArray(String[]::new));
    List<JsonNode> objects = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder.resolve("scheduler/templates"))) {
      for (Path file : files.sorted().toList()) {
        new Yaml()
            .loadAll(Files.readString(file))
            .forEach(object -> objects.add(new ObjectMapper().valueToTree(object)));
      }
    }
    return objects;
  }

  private static JsonNode first(List<JsonNode> objects, String kind) {
    return objects.stream()
        .filter(object -> object.path("kind").asText().equals(kind))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void theExamplePassesTheLinterAndItsPartsFitTogether() throws IOException {
    String values = CHART.resolve("example-values.yaml").toString();
    Packages.run(folder, "helm", "lint", "--strict", CHART.toString(), "--values", values);
    List<JsonNode> objects = render("--values", values);

    JsonNode labels = first(objects, "Deployment").at("/spec/template/metadata/labels");
    assertThat(
            List.of(
                first(objects, "Service").at("/spec/selector"),
                first(objects, "Service").at("/metadata/labels"),
                first(objects, "PodDisruptionBudget").at("/spec/selector/matchLabels"),
                first(objects, "ServiceMonitor").at("/spec/selector/matchLabels")))
        .containsOnly(labels);
    assertThat(objects)
        .allMatch(
            object -> object.at("/metadata/name").asText().matches("[a-z0-9][a-z0-9-]{0,62}"));
    assertThat(first(objects, "PrometheusRule").path("spec"))
        .isEqualTo(
            new ObjectMapper()
                .valueToTree(new Yaml().load(Page.read("monitoring/alerts.yml").text())));
    JsonNode scaling = first(objects, "ScaledObject").path("spec");
    assertThat(scaling.path("minReplicaCount").asInt(-1)).isZero();
    assertThat(scaling.at("/triggers/0/metadata/query").asText())
        .contains("scheduler_desired_slots", "pool=\"Web_Hooks\"");

    JsonNode container = first(objects, "Deployment").at("/spec/template/spec/containers/0");
    for (String mount : container.path("volumeMounts").findValuesAsText("mountPath")) {
      Authority authority = Authority.in(Path.of(folder + mount));
      Files.copy(Path.of(authority.file("instance.pem")), Path.of(authority.file("tls.crt")));
      Files.copy(Path.of(authority.file("instance.key")), Path.of(authority.file("tls.key")));
      Files.copy(Path.of(authority.file("ca.pem")), Path.of(authority.file("ca.crt")));
      Files.writeString(
          Path.of(authority.file("secret.conf")),
          "scheduler.tokens = [{name = ops, secret = s-0123456789abcdef, role = admin}]");
    }
    Settings settings = load(objects);
    assertThat(settings.http().guard().get()).isInstanceOf(Tokens.class);
    assertThat(settings.http().tls()).isNotNull();
    assertThat(settings.keepFinishedMs()).isEqualTo(Duration.ofDays(2).toMillis());
    assertThat(container.at("/readinessProbe/httpGet/scheme").asText()).isEqualTo("HTTPS");
  }

  @Test
  void withNoSecretsItRendersOnlyIfThatIsMeantAndThenAnswersToItsServicesName() throws IOException {
    assertThatThrownBy(() -> render("--set", "kafka=k,cassandra=c"))
        .hasMessageContaining("set secrets.config");

    Guard guard =
        load(render("--set", "kafka=k,cassandra=c,insecure=true", "--namespace", "team"))
            .http()
            .guard()
            .get();
    assertThat(guard.identify(Map.of("Host", "jobs.team.svc:8080")::get).role())
        .isEqualTo(Role.ADMIN);
  }

  /** With the image's own variables. */
  private Settings load(List<JsonNode> objects) throws IOException {
    String config =
        first(objects, "ConfigMap")
            .at("/data/scheduler.conf")
            .asText()
            .replace("/etc/", folder + "/etc/");
    return Settings.load(
        Map.of(),
        Map.of("SCHEDULER_HOST", "0.0.0.0", "SCHEDULER_ADVERTISED_HOST", "pod"),
        Files.writeString(folder.resolve("scheduler.conf"), config));
  }
}
