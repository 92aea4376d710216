package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.client.MockService.Answer;
import dev.scheduler.client.MockService.Call;
import dev.scheduler.client.transport.Reply;
import dev.scheduler.client.transport.WebAddress;
import java.time.Duration;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebAddressTest {
  private static String basic(String pair) {
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource({
    "http://app:p%40ss@web/a@b?c, app:p@ss, http://web/a@b?c",
    "https://app:p@s+s@my_app:8443, app:p@s+s, https://my_app:8443",
    "app:é%C3%A9@[::1]:80/, app:éé, http://[::1]:80/",
    "HTTP://key@web, key:, HTTP://web"
  })
  void credentialsAreTakenOutOfAUrl(String given, String pair, String rest) {
    WebAddress address = WebAddress.parse(given);

    assertThat(address.basicAuthorization()).isEqualTo(basic(pair));
    assertThat(address).hasToString(rest);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ftp://app:secret@web",
        "http://app:secret/1@web",
        "http://app:secret",
        "http://app:secret%@web",
        "http://app:secret@web:65536",
        "http://app:secret@web/a b",
        "http://app:secret@web?a",
        "http://",
        ""
      })
  void aMalformedUrlIsRefusedWithoutShowingItsPassword(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SchedulerClient.builder(url).build())
        .withMessageContaining("not a URL")
        .withMessageNotContaining("secret")
        .withNoCause();
  }

  @Test
  void theServicesUrlGivesBasicAuthenticationUnlessThereIsAToken() {
    try (MockService service = new MockService(call -> new Answer(404, "{}"))) {
      String url = service.url().replace("//", "//app:secret@");
      SchedulerClient.builder(url).build().get("a");
      SchedulerClient.builder(url).token("t").build().get("a");

      assertThat(service.calls)
          .extracting(Call::authorization)
          .containsExactly(basic("app:secret"), "Bearer t");
    }
  }

  @Test
  void aFailedCallNamesTheUrlButNotItsCredentials() {
    try (MockService service = new MockService(call -> Answer.HANG_UP)) {
      String url = service.url().replace("//", "//app:secret@");
      SchedulerClient client = SchedulerClient.builder(url).retryFor(Duration.ZERO).build();

      assertThatThrownBy(() -> client.get("a"))
          .hasMessageContaining(service.url())
          .hasMessageNotContaining("secret");
    }
  }

  @Test
  void aRedirectOfTheServiceNamesItsTarget() {
    Reply redirect = new Reply(301, new byte[0], "https://app:secret@web/v1/tasks?key=secret");

    assertThat(redirect.detail()).contains("301", "https://web/v1/tasks").doesNotContain("secret");
  }
}
