package dev.scheduler.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SameSiteTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      # Host,             Origin,                  Sec-Fetch-Site, Sec-Fetch-Mode, admitted
      127.0.0.1:8080,     ,                        ,               ,               true
      [::1]:8080,         ,                        ,               ,               true
      balancer:8080,      ,                        ,               ,               true
      Jobs.example,       ,                        ,               ,               true
      localhost:8080,     http://localhost:8080,   ,               ,               true
      10.0.0.1:8080,      https://jobs.example,    same-origin,    cors,           true
      localhost:8080,     ,                        cross-site,     navigate,       true
      localhost:8080,     ,                        cross-site,     no-cors,        false
      localhost:8080,     http://localhost:3000,   same-site,      cors,           false
      localhost:8080,     null,                    ,               ,               false
      localhost:8080,     https://other.example,   cross-site,     navigate,       false
      other.example:8080, ,                        ,               ,               false
      other.example,      http://other.example,    same-origin,    cors,           false
      127.0.0.1.example,  ,                        ,               ,               false
      """)
  void onlyProgramsAndTheServicesOwnPagesAreAdmitted(
      String host, String origin, String site, String mode, boolean admitted) {
    Map<String, String> headers = new HashMap<>();
    headers.put("Host", host);
    headers.put("Origin", origin);
    headers.put("Sec-Fetch-Site", site);
    headers.put("Sec-Fetch-Mode", mode);
    Guard guard = new SameSite(Set.of("jobs.example"));

    if (admitted) {
      assertThat(guard.admit(Need.ADMINISTER, headers::get).role()).isEqualTo(Role.ADMIN);
    } else {
      assertThatThrownBy(() -> guard.admit(Need.READ, headers::get))
          .isInstanceOf(DeniedException.class);
    }
  }
}
