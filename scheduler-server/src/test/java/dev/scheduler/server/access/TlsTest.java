package dev.scheduler.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.rig.Authority;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these tests, {@code a+b} is a file that holds file a and then file b. */
class TlsTest {
  @TempDir static Path folder;

  @BeforeAll
  static void makeFiles() throws IOException {
    Authority authority = Authority.in(folder);
    authority.openssl("req -x509 -newkey ed25519 -nodes -subj /CN=ed -keyout ed.key -out ed.pem");
    authority.openssl("rsa -in instance.key -traditional -out rsa.key");
    authority.openssl("ec -in ca.key -out ec.key");
    authority.openssl("ecparam -name prime256v1 -out parameters");
    authority.openssl("x509 -in instance.pem -text -out described.pem");
    authority.openssl(
        "rsa -in instance.key -traditional -aes128 -passout pass:word -out locked.key");
    String pem = Files.readString(folder.resolve("ca.pem"));
    Files.writeString(folder.resolve("damaged.pem"), pem.replaceFirst("\n.*\n", "\n"));
    Files.writeString(folder.resolve("cut.pem"), pem.substring(0, pem.length() / 2));
    Files.writeString(folder.resolve("comment"), "# Our own authority\n\n");
    Files.writeString(folder.resolve("empty"), "");
  }

  @ParameterizedTest
  @Timeout(60)
  @CsvSource({
    "instance.pem+ca.pem, instance.key, comment+ed.pem+comment+ca.pem",
    "described.pem, rsa.key, ca.pem+ca.key",
    "instance.key+instance.pem, instance.pem+instance.key, ca.pem",
    "ca.pem, parameters+ca.key, ca.pem",
    "ca.pem, parameters+ec.key, ca.pem",
    "ed.pem, ed.key, ca.pem+ed.pem"
  })
  void filesAsToolsWriteThemMakeAConnection(String certificate, String key, String authority)
      throws Exception {
    InetAddress host = InetAddress.getLoopbackAddress();
    try (ServerSocket server =
            Tls.serving(file(certificate), file(key))
                .getServerSocketFactory()
                .createServerSocket(0, 1, host);
        Socket client =
            Tls.trusting(file(authority))
                .getSocketFactory()
                .createSocket(host, server.getLocalPort())) {
      Future<Integer> received = readOneByte(server);
      client.getOutputStream().write(7);
      assertThat(received.get()).isEqualTo(7);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "empty, ca.key, empty holds no certificate",
    "instance.pem+damaged.pem, instance.key, damaged.pem holds no certificate",
    "instance.pem+cut.pem, instance.key, cut.pem holds no certificate",
    "ca.pem+instance.pem, instance.key, is not the key of the first certificate",
    "instance.pem+ed.pem, instance.key, followed by its issuer",
    "ed.pem, ca.key, ca.key is not the key",
    "instance.pem, empty, empty holds no private key",
    "instance.pem, locked.key, with no password",
    "instance.pem+locked.key, instance.pem+locked.key, with no password"
  })
  void aWrongFileIsNamedWithItsFault(String certificate, String key, String fault) {
    assertThatThrownBy(() -> Tls.serving(file(certificate), file(key)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(fault);
  }

  private static Future<Integer> readOneByte(ServerSocket server) {
    FutureTask<Integer> read =
        new FutureTask<>(
            () -> {
              try (Socket socket = server.accept()) {
                return socket.getInputStream().read();
              }
            });
    new Thread(read).start();
    return read;
  }

  private static Path file(String parts) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String part : parts.split("\\+", -1)) {
      text.append(Files.readString(folder.resolve(part)));
    }
    return Files.writeString(folder.resolve(parts), text);
  }
}
