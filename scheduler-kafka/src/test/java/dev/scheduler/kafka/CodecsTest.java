package dev.scheduler.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodecsTest {
  @TempDir Path folder;

  /** A library is loaded once in a JVM, so each failure needs a JVM of its own. */
  public static void main(String[] arguments) {
    Codecs.check();
  }

  @Test
  void withAWritableFolderEveryCodecWorks() {
    assertThatCode(Codecs::check).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource({"java.io.tmpdir, snappy", "ZstdTempFolder, zstd"})
  void aFolderThatCannotBeWrittenIsNamed(String property, String codec) throws Exception {
    // Not even root can make a folder inside a file.
    Path unwritable = Files.createFile(folder.resolve("file")).resolve("tmp");
    Process check =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-D" + property + "=" + unwritable,
                "-cp",
                System.getProperty("java.class.path"),
                CodecsTest.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(check.getInputStream().readAllBytes(), UTF_8))
        .contains(
            "SetupException: Kafka's " + codec + " codec",
            "from the folder " + unwritable + ",",
            "-D" + property + "=FOLDER");
    assertThat(check.waitFor()).isNotZero();
  }
}
