package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.server.access.Tokens;
import dev.scheduler.server.rig.Authority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessConfigTest {
  private static final String TOKEN =
      "tokens = [{name=a, secret=classified-0123456789, role=admin}]";

  @TempDir static Path folder;

  @BeforeAll
  static void makeCertificates() throws IOException {
    Authority authority = Authority.in(folder);
    authority.openssl("rsa -in instance.key -traditional -out old.key");
    authority.openssl("genrsa -out wrong.key 2048");
    authority.openssl("pkey -in instance.key -aes128 -passout pass:word -out locked.key");
    Files.writeString(
        folder.resolve("both.pem"),
        "\uFEFF"
            + (Files.readString(folder.resolve("instance.pem"))
                    + Files.readString(folder.resolve("instance.key")))
                .replace("\n", "\r\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      tokens = [{name=a, secret=classified, role=boss}]                   | tokens[0].role must be admin
      tokens = [{name=a, role=admin}]                                     | tokens[0].secret is missing
      tokens = [{name=a, secret=" ", role=admin}]                         | tokens[0].secret is missing
      tokens = [{name=a, secret=classified, role=producer}]               | tokens[0].tenants must list
      tokens = [{name=a, secret=classified, role=worker, pools=[]}]       | tokens[0].pools must list
      tokens = [{name=a, secret=classified, role=viewer, tenants=[acme]}] | tokens[0].tenants does not confine
      tokens = [{name=a, secret=classified, role=producer, tenant=acme}]  | the nearest is tenants
      tokens = [{name=a, secret=classified, role=admin}, {name=b, secret=classified, role=viewer}] | tokens[1].secret is also
      tokens = [{name=a, secret=${NO_SUCH_TOKEN}, role=admin}]            | NO_SUCH_TOKEN
      tokens = [{name=a, secret=x, classified}]                           | scheduler.conf
      tokens = [{name=a, secret=classified!, role=admin}]                 | scheduler.conf
      tokens = [ops {name=a, secret=classified, role=admin}]              | Cannot concatenate
      tls { cert = a, key = b }                                           | tls.cert; the nearest
      tls { certificate = a }                                             | tls.key is missing
      tls { certificate = absent.pem, key = b }                           | cannot read absent.pem
      tls { certificate = "DIR/instance.key", key = "DIR/instance.key" }  | holds no certificate
      tls { certificate = "DIR/instance.pem", key = "DIR/instance.pem" }  | holds no private key
      tls { certificate = "DIR/instance.pem", key = "DIR/wrong.key" }     | is not the key of
      tls { certificate = "DIR/instance.pem", key = "DIR/ca.key" }        | is not the key of
      tls { certificate = "DIR/instance.pem", key = "DIR/locked.key" }    | with no password
      max-polls = 0                                                       | max-polls is 0
      max-calls = 1.5                                                     | must be a whole number
      client-timeout = 30                                                 | client-timeout:
      """)
  void aWrongSettingIsNamedAndNoSecretIsShown(String line, String cause) {
    assertThatThrownBy(() -> load(line))
        .isInstanceOf(StartException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("classified");
  }

  @ParameterizedTest
  @CsvSource({
    "instance.pem,instance.key",
    "instance.pem,old.key",
    "both.pem,both.pem",
    "ca.pem,ca.key"
  })
  void keysAreReadAsToolsWriteThem(String certificate, String key) throws IOException {
    assertThat(
            load("tls { certificate = \"DIR/%s\", key = \"DIR/%s\" }".formatted(certificate, key))
                .http()
                .tls())
        .isNotNull();
  }

  @Test
  void beyondLoopbackBothPortsMustBeGuarded() throws IOException {
    String open = "host = \"0.0.0.0\", advertised-host = here, ";
    String tls =
        "cluster-tls { certificate = \"DIR/instance.pem\", key = \"DIR/instance.key\", authority = \"DIR/ca.pem\" }";

    assertThatThrownBy(() -> load(open + TOKEN)).hasMessageContaining("set cluster-tls");
    assertThatThrownBy(() -> load(open + tls))
        .hasMessageContaining("set tokens for the HTTP port, or");
    assertThat(load(open + TOKEN + ", " + tls).endpoint().tls()).isNotNull();
    assertThat(load(open + TOKEN + ", insecure = true").http().guard().get())
        .isInstanceOf(Tokens.class);
  }

  private static Settings load(String lines) throws IOException {
    return Settings.load(
        Map.of(),
        Map.of(),
        Files.writeString(
            folder.resolve("scheduler.conf"),
            "scheduler { " + lines.replace("DIR", folder.toString()) + " }"));
  }
}
