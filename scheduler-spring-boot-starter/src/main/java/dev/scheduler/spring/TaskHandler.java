package dev.scheduler.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the handler of a type of task. It may take an {@link Attempt} and then a
 * payload, either or both. What it returns is the task's result.
 *
 * <pre>{@code
 * client.submit(taskType(Mail::welcome), signup);
 * }</pre>
 *
 * @see TaskTypes
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface TaskHandler {
  /** The type. Stored tasks name it, so it must stay when the method is renamed. */
  String value();

  String pool() default "default";

  /** How many attempts may fail before the task is dead. 0 leaves the service's default of 10. */
  int maxAttempts() default 0;

  /** The pause after the first failure, such as {@code 30s}. */
  String backoff() default "";

  /** The longest that one attempt may run, such as {@code 5m}. */
  String timeout() default "";
}
