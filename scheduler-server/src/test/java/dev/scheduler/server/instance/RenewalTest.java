package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.access.DeniedException;
import dev.scheduler.server.access.Tls;
import dev.scheduler.server.http.HttpServer;
import dev.scheduler.server.rig.Authority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RenewalTest {
  private static final String OLD = "old-0123456789abcdef";
  private static final String NEW = "new-0123456789abcdef";

  @TempDir Path folder;
  private Settings settings;
  private Renewal renewal;

  private static String tokens(String secret) {
    return "scheduler.tokens = [{name = ops, secret = " + secret + ", role = admin}]\n";
  }

  private void start(String config) throws IOException {
    settings = Settings.load(Map.of("port", 0), Map.of(), write(config));
    renewal = new Renewal(settings);
  }

  private Path write(String config) throws IOException {
    return Files.writeString(folder.resolve("scheduler.conf"), config);
  }

  private void settle() {
    renewal.look();
    renewal.look();
  }

  private boolean admits(String secret) {
    try {
      settings.http().guard().get().identify(Map.of("Authorization", "Bearer " + secret)::get);
      return true;
    } catch (DeniedException e) {
      return false;
    }
  }

  @Test
  void aSecretChangesOnceTwoLooksHaveSeenIt() throws IOException {
    start(tokens(OLD));
    write(tokens(NEW));
    renewal.look();
    assertThat(admits(OLD)).isTrue();
    write("{ broken");
    settle();
    assertThat(admits(OLD)).as("a look that fails confirms nothing").isTrue();
    write(tokens(NEW));
    settle();
    assertThat(List.of(admits(OLD), admits(NEW))).containsExactly(false, true);
  }

  @Test
  void noPrefixOfAFileAndNoMissingFileOpensTheServiceOrLosesTheTokens() throws IOException {
    start(tokens(OLD));
    String whole = tokens(NEW).strip();
    List<String> broken =
        new ArrayList<>(
            List.of(
                "scheduler.tokens = []",
                "scheduler.tokens = null",
                "scheduler.tokens = 5",
                "scheduler.tokens = [{name = a, role = admin}]"));
    IntStream.range(0, whole.length()).forEach(length -> broken.add(whole.substring(0, length)));
    for (String config : broken) {
      write(config);
      settle();
      assertThat(List.of(admits(OLD), admits("nobody"))).as(config).containsExactly(true, false);
    }
    Files.delete(folder.resolve("scheduler.conf"));
    settle();
    assertThat(admits(OLD)).isTrue();

    write(whole);
    settle();
    assertThat(admits(NEW)).isTrue();
  }

  @Test
  void tokensInAnIncludedFileCloseAServiceThatHadNone() throws IOException {
    start("include \"tokens.conf\"");
    assertThat(admits("nobody")).isTrue();
    Files.writeString(folder.resolve("tokens.conf"), tokens(NEW));
    settle();
    assertThat(List.of(admits("nobody"), admits(NEW))).containsExactly(false, true);
  }

  @Test
  void bothPortsTakeANewCertificateOnlyOnceItsKeyHasComeToo() throws Exception {
    Authority old = Authority.in(folder.resolve("old"));
    Authority next = Authority.in(folder.resolve("next"));
    SSLContext trustsOld = Tls.trusting(Path.of(old.file("ca.pem")));
    SSLContext trustsNext = Tls.trusting(Path.of(next.file("ca.pem")));
    String files =
        "certificate = \"%s\", key = \"%s\""
            .formatted(old.file("instance.pem"), old.file("instance.key"));
    start(
        "scheduler { tls { %s }, cluster-tls { %s, authority = \"%s\" } }"
            .formatted(files, files, old.file("ca.pem")));
    SSLContext cluster = settings.endpoint().tls().get();
    try (HttpServer server = new HttpServer("127.0.0.1", settings.http(), List.of())) {
      Files.write(
          Path.of(old.file("instance.pem")),
          Files.readAllBytes(Path.of(next.file("instance.pem"))));
      settle();
      shakeHands(trustsOld, server);
      assertThat(settings.endpoint().tls().get()).isSameAs(cluster);
      assertThatThrownBy(() -> shakeHands(trustsNext, server))
          .isInstanceOf(SSLHandshakeException.class);

      Files.write(
          Path.of(old.file("instance.key")),
          Files.readAllBytes(Path.of(next.file("instance.key"))));
      write("{ broken");
      settle();
      shakeHands(trustsNext, server);
      assertThat(settings.endpoint().tls().get()).isNotSameAs(cluster);
    }
  }

  private static void shakeHands(SSLContext client, HttpServer server) throws IOException {
    try (SSLSocket socket =
        (SSLSocket) client.getSocketFactory().createSocket("127.0.0.1", server.port())) {
      socket.startHandshake();
    }
  }
}
