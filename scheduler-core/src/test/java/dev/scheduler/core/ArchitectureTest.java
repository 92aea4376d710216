package dev.scheduler.core;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.elements.GivenClassesConjunction;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import org.junit.jupiter.api.Test;

/** Keeps the rules pure, so that a seed decides all that they do in the simulation. */
class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.scheduler.core");

  @Test
  void packagesFormNoCycleAtAnyDepth() {
    checkForCycles(CORE.getPackage("dev.scheduler.core"));
  }

  /** The parts of a package are its own classes, and each subpackage with all that is below it. */
  private static void checkForCycles(JavaPackage parent) {
    SliceAssignment parts =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            String name = type.getPackageName() + ".";
            return name.startsWith(parent.getName() + ".")
                ? SliceIdentifier.of(
                    "/" + name.substring(parent.getName().length() + 1).replaceFirst("\\..*", ""))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "the parts of " + parent.getName();
          }
        };
    slices().assignedFrom(parts).should().beFreeOfCycles().check(CORE);
    parent.getSubpackages().forEach(ArchitectureTest::checkForCycles);
  }

  @Test
  void theRulesKnowNothingOfActorsMetricsOrLogs() {
    noRule()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("akka..", "scala..", "io.micrometer..", "org.slf4j..", "..core.actor..")
        .check(CORE);
  }

  @Test
  void onlyTheRecordParserUsesJacksonAndStreamsOfBytes() {
    noRule()
        .and()
        .resideOutsideOfPackage("..core.model.record..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.fasterxml..", "java.io..")
        .check(CORE);
  }

  @Test
  void theRulesOpenNoFileOrSocket() {
    forbid("java\\.(net|nio\\.file|nio\\.channels)\\..*|java\\.io\\.(File|RandomAccessFile).*");
    forbid("java\\.lang\\.(System\\.(in|out|err|getenv|getProperty)|Process.*|Runtime\\..*)");
  }

  @Test
  void theRulesStartNoThread() {
    forbid("java\\.lang\\.Thread\\..*|java\\.util\\.Timer\\..*|.*\\.parallel(Stream)?");
    forbid("java\\.util\\.concurrent\\.(Executors|ForkJoinPool|\\w*ThreadPoolExecutor)\\..*");
    forbid(".*\\.CompletableFuture\\.(\\w+Async|\\w+Timeout|delayedExecutor)");
  }

  @Test
  void theRulesReadNoClock() {
    forbid("java\\.lang\\.System\\.(currentTimeMillis|nanoTime)|java\\.util\\.Date\\..*");
    forbid("java\\.time\\.(Clock\\..*|InstantSource\\..*|\\w+\\.now|ZoneId\\.systemDefault)");
  }

  @Test
  void theRulesDrawOnlyOnTheRandomnessThatTheyAreGiven() {
    forbid(".*Random\\..*|.*Math\\.random|.*\\.randomUUID|.*\\.RandomGenerator\\.(of|getDefault)");
  }

  private static GivenClassesConjunction noRule() {
    return noClasses().that().resideOutsideOfPackage("..core.actor..");
  }

  /** Forbids the members whose class and name, joined by a dot, match. */
  private static void forbid(String pattern) {
    DescribedPredicate<JavaAccess<?>> matches =
        DescribedPredicate.describe(
            "the target matches " + pattern,
            access ->
                (access.getTargetOwner().getName() + "." + access.getName()).matches(pattern));
    noRule().should().accessTargetWhere(matches).check(CORE);
  }
}
