package dev.scheduler.server.sdk;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** One language's part in a test: a pool and a tenant of its own, a proxy, and worker processes. */
final class Trial implements AutoCloseable {
  static final String ADMIN = "admin-0123456789abcdef";
  static final String WORKER = "worker-0123456789abcdef";

  final String pool = TestService.unique("conformance");
  final Http http;
  final FaultyProxy proxy;
  final Map<String, String> settings = new HashMap<>();

  private final String service;
  private final List<String> command;
  private final Path folder;
  private final List<AutoCloseable> owned = new ArrayList<>();
  private Process worker;

  Trial(TestService service, List<String> command, Path folder) throws IOException {
    this.service = service.url();
    this.command = command;
    this.folder = Files.createDirectory(folder.resolve(pool));
    http = service.http().with("Authorization", "Bearer " + ADMIN);
    proxy = anotherProxy(null);
    settings.putAll(
        Map.of(
            "SCHEDULER_URL",
            proxy.url(),
            "SCHEDULER_TOKEN",
            WORKER,
            "CONFORMANCE_POOL",
            pool,
            "CONFORMANCE_SLOTS",
            "4"));
  }

  FaultyProxy anotherProxy(SSLContext tls) throws IOException {
    FaultyProxy another = new FaultyProxy(service, tls);
    owned.add(another);
    return another;
  }

  void lease(String lease) {
    http.patch("/v1/pools/" + pool, "{'lease':'" + lease + "'}").expect(200);
  }

  Process start() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile());
    builder.environment().putAll(settings);
    Process started = builder.start();
    owned.add(started::destroyForcibly);
    worker = started;
    return started;
  }

  int awaitExit() {
    eventually().until(() -> !worker.isAlive());
    return worker.exitValue();
  }

  /** A record in the trial's pool, and in the tenant of the same name. */
  String record(String type, String id, String payload, String... more) {
    return Stream.concat(
            Stream.of(
                "'type':'%s','id':'%s','pool':'%s','tenant':'%s','payload':%s"
                    .formatted(type, id, pool, pool, payload)),
            Stream.of(more))
        .collect(Collectors.joining(",", "{", "}"));
  }

  void submit(String type, String id, String payload, String... more) {
    http.submit(record(type, id, payload, more));
  }

  JsonNode task(String id) {
    return http.task(id + "?tenant=" + pool);
  }

  JsonNode await(String id, String state) {
    eventually()
        .untilAsserted(
            () -> assertThat(task(id).path("state").asText()).as("%s", id).isEqualTo(state));
    return task(id);
  }

  /** The result, with ' for ". */
  String result(String id) {
    return await(id, "succeeded").path("result").toString().replace('"', '\'');
  }

  List<String> events(String id) {
    return Http.each(task(id).path("history"), "event");
  }

  List<String> printed() throws IOException {
    return Files.readAllLines(folder.resolve("out"));
  }

  void awaitPrinted(String line) {
    eventually().until(() -> printed().contains(line));
  }

  String errors() throws IOException {
    return worker == null ? "" : Files.readString(folder.resolve("err"));
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable resource : owned) {
      resource.close();
    }
  }
}
