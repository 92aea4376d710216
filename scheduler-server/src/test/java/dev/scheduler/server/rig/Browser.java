package dev.scheduler.server.rig;

import static dev.scheduler.server.rig.TestService.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Headless Chromium, driven through the few calls of W3C WebDriver that the tests need. */
public final class Browser implements AutoCloseable {
  public static final String ENTER = "\uE007";
  public static final String TAB = "\uE004";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process driver;
  private final Http http;
  private String session = "/session";

  public Browser() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    driver =
        new ProcessBuilder("chromedriver", "--port=" + port)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    http = new Http(() -> "http://127.0.0.1:" + port);
    eventually().ignoreExceptions().until(() -> http.get("/status").status() == 200);
    // It may reach nothing but this machine.
    List<String> flags =
        List.of(
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1300,900");
    session +=
        "/"
            + post(
                    "",
                    Map.of(
                        "capabilities",
                        Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", flags)))))
                .path("sessionId")
                .asText();
  }

  /** Returns once the page's scripts have run, which the driver does not always wait for. */
  public void open(String url) {
    post("/url", Map.of("url", url));
    eventually().until(() -> run("return document.readyState").asText().equals("complete"));
  }

  public JsonNode run(String script) {
    return post("/execute/sync", Map.of("script", script, "args", List.of()));
  }

  /** Presses keys, one after another. */
  public void type(String keys) {
    List<Map<String, String>> presses =
        keys.codePoints()
            .mapToObj(Character::toString)
            .flatMap(
                key ->
                    Stream.of(
                        Map.of("type", "keyDown", "value", key),
                        Map.of("type", "keyUp", "value", key)))
            .toList();
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "key", "id", "keyboard", "actions", presses))));
  }

  public void acceptQuestion() {
    eventually().until(() -> http.post(session + "/alert/accept", "{}").status() == 200);
  }

  public void awaitText(String... parts) {
    eventually()
        .untilAsserted(
            () -> assertThat(run("return document.body.innerText").asText()).contains(parts));
  }

  @Override
  public void close() {
    try {
      http.delete(session);
    } finally {
      driver.destroy();
    }
  }

  private JsonNode post(String path, Map<String, ?> body) {
    return http.raw(
            "POST", session + path, BodyPublishers.ofString(JSON.valueToTree(body).toString()))
        .expect(200)
        .path("value");
  }
}
