package dev.scheduler.bench.chaos.plant;

import static java.util.Objects.requireNonNull;

import dev.scheduler.bench.process.BenchException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javassist.CannotCompileException;
import javassist.CtClass;
import javassist.NotFoundException;

/** Makes the jar that an instance is given as {@code -javaagent}: patched classes and an agent. */
public final class AgentJar {
  private AgentJar() {}

  /** Fails at once if the core has changed so that a patch no longer fits. */
  public static Path write(Collection<Plant> plants, Path jar) {
    CoreClasses core = new CoreClasses();
    for (Plant plant : plants) {
      try {
        plant.patch(core);
      } catch (NotFoundException | CannotCompileException e) {
        throw new BenchException("the plant " + plant + " does not fit the core", e);
      }
    }
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", Agent.class.getName());
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        InputStream agent = requireNonNull(Agent.class.getResourceAsStream("Agent.class"))) {
      out.putNextEntry(new JarEntry(Agent.class.getName().replace('.', '/') + ".class"));
      agent.transferTo(out);
      for (CtClass type : core.patched()) {
        out.putNextEntry(new JarEntry(Agent.FOLDER + type.getName().replace('.', '/')));
        out.write(type.toBytecode());
      }
    } catch (IOException | CannotCompileException e) {
      throw new BenchException("cannot write " + jar, e);
    }
    return jar;
  }
}
