package dev.scheduler.bench.chaos.plant;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AgentJarTest {
  @Test
  void everyPlantFitsTheCoreAsItIsNow(@TempDir Path folder) throws IOException {
    for (Plant plant : Plant.values()) {
      Path file = AgentJar.write(List.of(plant), folder.resolve(plant + ".jar"));
      try (JarFile jar = new JarFile(file.toFile())) {
        assertThat(jar.stream().map(JarEntry::getName))
            .anyMatch(name -> name.startsWith(Agent.FOLDER + "dev/scheduler/core/"));
      }
    }
  }
}
