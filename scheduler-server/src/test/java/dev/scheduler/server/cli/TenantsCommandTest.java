package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Call;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The two cases in which turning a setting off takes a stored false. */
class TenantsCommandTest {
  private final ScriptedService service = new ScriptedService();

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void aTenantIsResumedWhileAllArePaused() {
    service.answer(200, "{\"paused\":true}");
    service.answer(200, "{\"paused\":false}");

    assertThat(service.run("tenants", "resume", "acme").out()).contains("active");
    assertThat(service.calls)
        .extracting(Call::body)
        .containsExactly("{\"paused\":\"\"}", "{\"paused\":\"false\"}");
  }

  @Test
  void anErasedTenantIsReopened() {
    service.answer(200, "{\"blocked\":true,\"erasure\":{\"state\":\"done\"}}");
    service.answer(200, "{\"blocked\":false}");

    assertThat(service.run("tenants", "unblock", "acme").out()).contains("active");
    assertThat(service.calls).extracting(Call::body).containsExactly("", "{\"blocked\":\"false\"}");
  }
}
