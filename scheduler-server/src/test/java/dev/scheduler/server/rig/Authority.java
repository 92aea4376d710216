package dev.scheduler.server.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A certificate authority and one certificate of its, made with openssl. */
public record Authority(Path folder) {
  public static Authority in(Path folder) throws IOException {
    Authority authority = new Authority(Files.createDirectories(folder));
    authority.openssl(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=authority -keyout ca.key -out ca.pem");
    authority.openssl(
        "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=scheduler -CA ca.pem -CAkey ca.key"
            + " -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1 -keyout instance.key -out instance.pem");
    return authority;
  }

  public String file(String name) {
    return folder.resolve(name).toString();
  }

  public Map<String, String> serving() {
    return Map.of("certificate", file("instance.pem"), "key", file("instance.key"));
  }

  public Map<String, String> mutual() {
    return Map.of(
        "certificate",
        file("instance.pem"),
        "key",
        file("instance.key"),
        "authority",
        file("ca.pem"));
  }

  public void openssl(String arguments) throws IOException {
    Process process =
        new ProcessBuilder(("openssl " + arguments).split(" "))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }
}
