package dev.scheduler.server.instance;

import static dev.scheduler.server.rig.TestService.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.scheduler.server.access.Tls;
import dev.scheduler.server.local.Ports;
import dev.scheduler.server.rig.Authority;
import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsIT {
  @TempDir Path folder;

  @Test
  void twoInstancesServeHttpsAndAdmitToTheirClusterOnlyTheirAuthority() throws Exception {
    Authority own = Authority.in(folder.resolve("own"));
    Authority other = Authority.in(folder.resolve("other"));
    Path authority = Path.of(own.file("ca.pem"));
    SSLContext anonymous = Tls.trusting(authority);
    int port = Ports.pickFree(1).get(0);
    try (TestService first =
            TestService.start(
                TestService.SPARE,
                Map.of("tls", own.serving(), "cluster-tls", own.mutual(), "cluster-port", port));
        TestService second =
            TestService.start(
                TestService.SPARE, Map.of("tls", own.serving(), "cluster-tls", own.mutual()))) {
      Http one = first.http().trusting(anonymous);
      Http two = second.http().trusting(anonymous);
      eventually()
          .untilAsserted(
              () -> {
                JsonNode partitions = one.get("/v1/cluster").expect(200).path("partitions");
                assertThat(Http.each(partitions, "state")).containsOnly("running");
                assertThat(new HashSet<>(Http.each(partitions, "owner"))).hasSize(2);
              });
      String payload = "x".repeat(900_000);
      for (Http http : List.of(one, two)) {
        PlainWorker worker = new PlainWorker(http, "over-tls", "w");
        worker.submit("'payload':'" + payload + "'");
        JsonNode task = worker.take();
        worker.finish(task, "succeeded");
        assertThat(task.path("payload").asText()).isEqualTo(payload);
      }

      assertThat(
              shakesHands(
                  port,
                  Tls.mutual(
                      Path.of(own.file("instance.pem")),
                      Path.of(own.file("instance.key")),
                      authority)))
          .isTrue();
      assertThat(
              shakesHands(
                  port,
                  Tls.mutual(
                      Path.of(other.file("instance.pem")),
                      Path.of(other.file("instance.key")),
                      authority)))
          .isFalse();
      assertThat(shakesHands(port, anonymous)).isFalse();
      assertThat(cluster(first.url(), "")).contains("SCHEDULER_CA_FILE");
      assertThat(cluster(first.url(), authority.toString())).contains("partitions are running");
    }
  }

  /** In TLS 1.2 the client's handshake ends only once the server has accepted its certificate. */
  private static boolean shakesHands(int port, SSLContext tls) {
    try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket(Ports.HOST, port)) {
      socket.setEnabledProtocols(new String[] {"TLSv1.2"});
      socket.setSoTimeout((int) TestService.PATIENCE.toMillis());
      socket.startHandshake();
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private static String cluster(String url, String authority) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(System.getProperty("scheduler.command"), "cluster", "--url", url)
            .redirectErrorStream(true);
    command.environment().put("SCHEDULER_CA_FILE", authority);
    return new String(command.start().getInputStream().readAllBytes(), UTF_8);
  }
}
