package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.typesafe.config.ConfigValueFactory;
import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PoolsIT {
  @Test
  void aThirdPolicyIsLoadedFromAPluginAndSettingsOutlastARestart(@TempDir Path plugins)
      throws IOException {
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(plugins.resolve("only.jar")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + AllocationPolicy.class.getName()));
      jar.write(OnlyPolicy.class.getName().getBytes(UTF_8));
    }
    Map<String, ?> config =
        Map.of(
            "plugins",
            plugins.toString(),
            "pools",
            ConfigValueFactory.fromMap(Map.of("*", Map.of("lease", "30s"))));
    try (TestService service = TestService.start(TestService.SPARE, config)) {
      Http http = service.http();
      PlainWorker worker = PlainWorker.inNewPool(http);
      String path = "/v1/pools/" + worker.pool();
      http.patch(path, "{'allocation':'only','tenants':{'only':{'weight':2}}}").expect(200);

      service.restart(() -> {});
      worker.submit("'tenant':'other'");
      String id = worker.submit("'tenant':'only'");

      assertThat(worker.runNext()).isEqualTo(id);
      worker.findsNothing();
      JsonNode pool = http.patch(path, "{'tenants':{'only':{'rate':'5 per second'}}}").expect(200);
      assertThat(pool.path("lease").asText()).isEqualTo("30s");
      assertThat(pool.path("tenants")).hasToString(Http.json("{'only':{'rate':'5/s','weight':2}}"));
      assertThat(Http.each(pool.path("changes"), "by")).containsExactly("127.0.0.1", "127.0.0.1");
      http.patch(path, "{'allocation':null}").expect(200);
    }
  }

  @Test
  void countsAreLiveForThePoolAndEachTenant() {
    Http http = TestService.shared().http();
    PlainWorker worker = PlainWorker.inNewPool(http);
    http.patch("/v1/pools/" + worker.pool(), "{'tenants':{'capped':{'maxRunning':2}}}").expect(200);
    IntStream.range(0, 5).forEach(i -> worker.submit("'tenant':'capped'"));

    worker.take();

    eventually()
        .untilAsserted(
            () ->
                assertThat(http.get("/v1/pools/" + worker.pool()).expect(200).path("usage"))
                    .hasToString(
                        Http.json(
                            "{'capped':{'ready':4,'running':1,'slots':1,'desiredSlots':2}}")));
    eventually()
        .untilAsserted(
            () ->
                assertThat(
                        http.metric(
                            "scheduler_tenant_desired_slots{pool=\""
                                + worker.pool()
                                + "\",tenant=\"capped\"}"))
                    .isEqualTo(2));
    assertThat(http.all("/v1/pools?limit=2", "pools"))
        .extracting(pool -> pool.path("name").asText())
        .contains(worker.pool())
        .isSorted();
  }

  @Test
  void aWrongPatchChangesNothingAndNamesItsCause() {
    Http http = TestService.shared().http();
    String path = "/v1/pools/" + TestService.unique("pool");

    assertThat(http.patch(path, "{'paused':true,'allocation':'fair'}").problem(400))
        .contains("dedicated or shared");
    assertThat(http.patch(path, "{'tenants':['acme']}").problem(400)).contains("tenants");
    assertThat(http.patch(path, "{'tenants':{'a b':{}}}").problem(400)).contains("tenant");
    assertThat(http.get(path).expect(200).path("paused").asBoolean()).isFalse();
  }
}
