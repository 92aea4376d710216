package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Site;
import java.util.Map;

/** A process of the deployment, which can be ended and started again. */
final class Part {
  private final Site site;
  private final String name;
  private final ProcessBuilder command;
  private Child child;

  Part(Site site, String name, ProcessBuilder command) {
    this.site = site;
    this.name = name;
    this.command = command;
    child = site.start(name, command);
  }

  Child child() {
    return child;
  }

  void awaitReady() {
    child.awaitOutput("ready: ");
  }

  void startAgain() {
    startAgain(Map.of());
  }

  /** Starts it with more environment variables, which count for this one start. */
  void startAgain(Map<String, String> variables) {
    ProcessBuilder once = new ProcessBuilder(command.command());
    once.environment().putAll(command.environment());
    once.environment().putAll(variables);
    child = site.start(name, once);
  }
}
