package dev.scheduler.bench.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresTest {
  @TempDir Path versions;

  @Test
  void aMissingPostgresIsNamedWithWaysOut() throws IOException {
    Files.createDirectories(versions.resolve("15/bin"));
    assertThatThrownBy(() -> Postgres.newestIn(versions))
        .hasMessageContainingAll("need PostgreSQL", "apt-get install postgresql", "--peers none");
  }

  @Test
  void theNewestVersionIsTaken() throws IOException {
    for (String version : List.of("9", "15")) {
      Files.createFile(
          Files.createDirectories(versions.resolve(version + "/bin")).resolve("postgres"),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    assertThat(Postgres.newestIn(versions)).isEqualTo(versions.resolve("15/bin"));
  }
}
