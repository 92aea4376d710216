package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.scheduler.core.port.SetupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A Kafka client logs in while it is made, so a token endpoint is all that this needs. */
class OAuthLoginTest {
  private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

  private final List<String> authorizations = new CopyOnWriteArrayList<>();
  private HttpServer endpoint;
  private ServerSocket silentBroker;
  private String url;

  @BeforeEach
  void start() throws IOException {
    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    silentBroker = new ServerSocket(0, 0, anyPort.getAddress());
    endpoint = HttpServer.create(anyPort, 0);
    endpoint.createContext("/token", this::grant);
    endpoint.start();
    url = "http://127.0.0.1:" + endpoint.getAddress().getPort() + "/token";
  }

  @AfterEach
  void stop() throws IOException {
    System.clearProperty(ALLOWED_URLS);
    endpoint.stop(0);
    silentBroker.close();
  }

  @Test
  void aClientFetchesAndAcceptsAToken() {
    System.setProperty(ALLOWED_URLS, url);

    Admin.create(settings().properties("admin", Map.of())).close(Duration.ZERO);

    assertThat(authorizations).containsExactly("Basic " + base64("scheduler:secret12"));
  }

  @Test
  void anEndpointThatTheJvmDoesNotAllowEndsTheStartNamingTheProperty() {
    assertThatThrownBy(() -> KafkaTopic.open(settings(), 1))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(ALLOWED_URLS);
    assertThat(authorizations).isEmpty();
  }

  private KafkaSettings settings() {
    return new KafkaSettings(
        "127.0.0.1:" + silentBroker.getLocalPort(),
        "oauth",
        "",
        0,
        Map.of(
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.mechanism", "OAUTHBEARER",
            "sasl.jaas.config", OAuthBearerLoginModule.class.getName() + " required;",
            "sasl.login.callback.handler.class", OAuthBearerLoginCallbackHandler.class.getName(),
            "sasl.oauthbearer.token.endpoint.url", url,
            "sasl.oauthbearer.client.credentials.client.id", "scheduler",
            "sasl.oauthbearer.client.credentials.client.secret", "secret12"));
  }

  private void grant(HttpExchange exchange) throws IOException {
    try (exchange) {
      authorizations.add(exchange.getRequestHeaders().getFirst("Authorization"));
      long now = Instant.now().getEpochSecond();
      String claims = "{\"sub\":\"scheduler\",\"iat\":" + now + ",\"exp\":" + (now + 3600) + "}";
      String token = base64("{\"alg\":\"RS256\"}") + "." + base64(claims) + "." + base64("signed");
      byte[] reply = ("{\"access_token\":\"" + token + "\"}").getBytes(UTF_8);
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }

  private static String base64(String text) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
  }
}
