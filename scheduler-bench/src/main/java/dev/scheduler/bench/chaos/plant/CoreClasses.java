package dev.scheduler.bench.chaos.plant;

import java.util.LinkedHashSet;
import java.util.Set;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.NotFoundException;

/** Copies of the core's classes, which remember whether they were taken out to be patched. */
final class CoreClasses {
  private static final String CORE = "dev.scheduler.core.";

  private final ClassPool pool = new ClassPool(true);
  private final Set<CtClass> patched = new LinkedHashSet<>();

  CoreClasses() {
    pool.importPackage(CORE + "model.task");
    pool.importPackage(CORE + "port.topic");
  }

  CtClass type(String name) throws NotFoundException {
    CtClass type = pool.get(CORE + name);
    patched.add(type);
    return type;
  }

  CtMethod method(String type, String name) throws NotFoundException {
    return type(type).getDeclaredMethod(name);
  }

  Set<CtClass> patched() {
    return patched;
  }
}
