package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Site;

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
    child = site.start(name, command);
  }
}
